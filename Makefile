# `make demo` and `make test` do all the set-up on Debian or Ubuntu with Swift 6.

PREFIX ?= /usr/local
PROGRAM := .build/release/scanloom
PYTHON := .venv/bin/python

# Tuned for this machine where it has AVX2. A plain `swift build` stays portable.
TUNING := $(shell grep -qw avx2 /proc/cpuinfo 2>/dev/null && echo -Xcc -march=x86-64-v3)
# The default linker warns about a function in Foundation's archive that is never called.
LINKER := $(if $(shell command -v ld.lld),-Xswiftc -use-ld=lld)
SWIFT_FLAGS := -c release -debug-info-format none $(TUNING) $(LINKER) \
	$(if $(STRICT),-Xswiftc -warnings-as-errors)
SWIFT_CODE := Package.swift Sources Tests Examples

.PHONY: build demo test test-arm64 test-races test-shipping fuzz fuzz-check
.PHONY: lint format bench docs shaders install dist check-tools

# With the Swift runtime inside it, the program outlives the toolchain that built it.
build:
	@scripts/install_packages.sh build
	SCANLOOM_STATIC=1 swift build $(SWIFT_FLAGS) --product scanloom

demo: build
	$(PROGRAM) demo

test: build check-tools
	swift build $(SWIFT_FLAGS) --product QuickStart
	swift test $(SWIFT_FLAGS) --disable-testable-imports --disable-swift-testing
	@# That has linked the program to the toolchain's runtime.
	$(MAKE) build
	$(PYTHON) scripts/check_api.py
	@scripts/install_pdal.sh
	$(MAKE) docs
	$(PYTHON) -m pytest -q -rs

# The live session's tests under Thread Sanitizer, in a build of their own.
test-races:
	SCANLOOM_TESTS=ScanloomLiveTests swift test $(SWIFT_FLAGS) --disable-testable-imports \
		--disable-swift-testing --sanitize=thread --scratch-path .build/races

# make test-arm64 [ONLY=ATests,BTests]: the nearest that Linux has to Xcode 16 and a phone.
test-arm64:
	@scripts/install_packages.sh arm64
	scripts/test_arm64.sh $(ONLY)

# The DocC catalogues, from the modules that `make test` has built.
docs:
	scripts/make_docs.sh

# The tarball, the installed program, and packages that depend on this one.
test-shipping: build check-tools
	$(PYTHON) -m pytest -q -rs Tests/Shipping

# make fuzz [ONLY="target target"] [DURATION=seconds for each target]
fuzz:
	@scripts/install_packages.sh build
	scripts/fuzz.sh -max_total_time=$(or $(DURATION),30) $(ONLY)

# A short, seeded run. It is not optimised, since building would then take most of its time.
fuzz-check:
	@scripts/install_packages.sh build
	SEED=1 LEVEL=-Onone scripts/fuzz.sh -runs=1000

lint: check-tools
	swift format lint --strict --recursive --parallel $(SWIFT_CODE)
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy bench scripts Examples/Ray
	$(PYTHON) scripts/embed_shaders.py --check
	$(PYTHON) scripts/embed_web.py --check
	$(PYTHON) -m check_jsonschema --builtin-schema vendor.github-workflows .github/workflows/*.yml
	scripts/lint_web.sh

format: check-tools
	swift format --in-place --recursive --parallel $(SWIFT_CODE)
	$(PYTHON) -m ruff format .

# make bench [RECORDING=folder] [ONLY="suite suite"] [REPEAT=3]
bench: build check-tools
	$(PYTHON) -m bench $(if $(RECORDING),--recording "$(RECORDING)") \
		$(if $(ONLY),--only $(ONLY)) $(if $(REPEAT),--repeat $(REPEAT))

shaders: check-tools
	$(PYTHON) scripts/embed_shaders.py

install: build
	scripts/install_program.sh $(PROGRAM) "$(DESTDIR)$(PREFIX)"

dist: build
	scripts/make_tarball.sh $(SWIFT_FLAGS)

check-tools:
	@scripts/install_packages.sh check
	@scripts/install_python.sh
