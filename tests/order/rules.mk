TEST_PROGRAMS += $(B)/tests/order/sequence

$(B)/tests/order/sequence: tests/order/sequence.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(WARN) -O2 -fno-optimize-sibling-calls -o $@ $< -lseccomp
