# Each of these installs what it lacks first, so the building is left to a second make.
.PHONY: demo test test-full lint kmod-all guest-root clean-root

comma := ,
KERNELS ?= $(or $(subst $(comma), ,$(ENX_TEST_KERNELS)),6.1 6.12)
JOBS ?= $(shell nproc)
SUBMAKE = $(MAKE) -s -j$(JOBS)
PYTEST = $(PYTHON) -m pytest -n $(JOBS) --maxprocesses 4 --dist loadgroup $(PYTEST_FLAGS)

demo:
	@scripts/demo

define prepare-tests
	@scripts/deps test
	@echo "==> Building enx, its tests and the guests"
	@+$(SUBMAKE) guest-root kmod-all test-programs ROOT=$(1) KERNELS="$(2)"
	@set -e; for test in $(UNIT_TESTS); do $$test; done
endef

test:
	$(call prepare-tests,,$(KERNELS))
	ENX_TEST_KERNELS="$(KERNELS)" $(PYTEST) -m "not full"

test-full:
	$(call prepare-tests,full,$(KERNELS) debug)
	@scripts/deps bench
	@$(MAKE) -s deb bench-programs
	ENX_TEST_KERNELS="$(KERNELS) debug" $(PYTEST)
	tests/mutants/run

lint:
	@scripts/deps lint
	@scripts/lint

guest-root:
	@scripts/root $(ROOT)

kmod-all:
	@scripts/kernels $(KERNELS)
	@set -e; for kernel in $(KERNELS); do \
		$(MAKE) kmod KDIR=$(B)/kernels/$$kernel/headers; \
	done

# The test root and its maps belong to root.
clean: clean-root
clean-root:
	@[ ! -d $(B)/root ] || $$([ -w / ] || echo sudo) rm -rf $(B)/root $(B)/stores $(B)/mutant
