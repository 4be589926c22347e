# Each of these installs what it lacks first, so the building is left to a second make.
.PHONY: demo check test test-full test-setup run-unit run-pytest lint kmod-all glibcs runtimes dwarf-builds guest-root clean-root

comma := ,
KERNELS ?= $(or $(subst $(comma), ,$(ENX_TEST_KERNELS)),6.1 6.12)
# Kernels and glibcs besides those: see tests/harness/platforms.py.
PLATFORMS ?=
test: PLATFORMS = $(shell cd tests && $(PYTHON) -Bc 'from harness.platforms import sample; print(*sample())')
TESTED = ENX_TEST_KERNELS="$(KERNELS)" ENX_TEST_PLATFORMS="$(PLATFORMS)"
ALL_KERNELS = $(sort $(KERNELS) $(foreach name,$(PLATFORMS),$(word 1,$(subst +, ,$(name)))))
GLIBCS = $(foreach name,$(PLATFORMS),$(word 2,$(subst +, ,$(name))))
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
	$(TESTED) $(PYTEST) -m "not full"

test-full:
	@scripts/deps test
	@ENX_TEST_KERNELS="$(KERNELS)" env -u MAKEFLAGS scripts/test-full $(PARTS)

test-setup:
	@scripts/deps test
	@echo "==> Building enx, its tests and the guests"
	@+$(SUBMAKE) PLATFORMS="$(PLATFORMS)" guest-root kmod-all glibcs test-programs

run-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

run-pytest:
	$(TESTED) $(PYTEST)

lint:
	@scripts/deps lint
	@scripts/lint

guest-root:
	@scripts/root $(ROOT)

glibcs:
	@scripts/glibcs $(GLIBCS)

runtimes:
	@scripts/runtimes

dwarf-builds:
	@scripts/dwarf-builds

kmod-all:
	@scripts/kernels $(ALL_KERNELS)
	@set -e; for kernel in $(ALL_KERNELS); do \
		$$([ $$kernel != sid ] || echo scripts/overlay $(B)/kernels/sid) \
			$(MAKE) kmod KDIR=$(B)/kernels/$$kernel/headers; \
	done

# The test root and its maps belong to root.
clean: clean-root
clean-root:
	@[ ! -d $(B)/root ] || $$([ -w / ] || echo sudo) rm -rf $(B)/root $(B)/stores $(B)/mutant $(B)/debian-13
