# Each of these installs what it lacks first, so the building is left to a second make.
.PHONY: demo check test test-full test-setup run-unit run-pytest lint kmod-all guest-root clean-root

comma := ,
KERNELS ?= $(or $(subst $(comma), ,$(ENX_TEST_KERNELS)),6.1 6.12)
JOBS ?= $(shell nproc)
SUBMAKE = $(MAKE) -s -j$(JOBS)
PYTEST = $(PYTHON) -m pytest -n $(JOBS) --maxprocesses 4 --dist loadgroup $(PYTEST_FLAGS)

demo:
	@scripts/demo

# Needs no guest, no test root and no privilege, once the packages are installed.
check:
	@scripts/deps test
	@+$(SUBMAKE) test-programs
	@+$(SUBMAKE) run-unit
	$(PYTEST) -m "host and not full"

test: test-setup
	@+$(SUBMAKE) run-unit
	ENX_TEST_KERNELS="$(KERNELS)" $(PYTEST) -m "not full"

test-full:
	@scripts/deps test
	@ENX_TEST_KERNELS="$(KERNELS)" env -u MAKEFLAGS scripts/test-full $(PARTS)

test-setup:
	@scripts/deps test
	@echo "==> Building enx, its tests and the guests"
	@+$(SUBMAKE) guest-root kmod-all test-programs

run-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

run-pytest:
	ENX_TEST_KERNELS="$(KERNELS)" $(PYTEST)

lint:
	@scripts/deps lint
	@scripts/lint

guest-root:
	@scripts/root $(ROOT)

kmod-all:
	@scripts/kernels $(KERNELS)
	@set -e; for kernel in $(KERNELS); do \
		$$([ $$kernel != sid ] || echo scripts/overlay $(B)/kernels/sid) \
			$(MAKE) kmod KDIR=$(B)/kernels/$$kernel/headers; \
	done

# The test root and its maps belong to root.
clean: clean-root
clean-root:
	@[ ! -d $(B)/root ] || $$([ -w / ] || echo sudo) rm -rf $(B)/root $(B)/stores $(B)/mutant
