"""The targets of a package and of its tests. They glob, so a new file needs no edit here."""

_GENERATED = ["**/__pycache__/**"]

def package_library(name, deps = []):
    """A `py_library` of this folder's modules, with its templates and other files as data."""
    native.py_library(
        name = name,
        srcs = native.glob(["**/*.py"]),
        data = native.glob(["**"], exclude = ["**/*.py", "BUILD"] + _GENERATED),
        visibility = ["//visibility:public"],
        deps = deps,
    )

def package_tests(name, deps):
    """A `py_test` for each test file in the folder `name`, and a suite of that name.

    `//tests:corpora/test_tags` runs the tests of tests/corpora/test_tags.py not marked slow.
    """
    files = native.glob([name + "/**/test_*.py"])
    shared = native.glob([name + "/**", "*.py", "cases/**"], exclude = _GENERATED)
    for file in files:
        native.py_test(
            name = file.removesuffix(".py"),
            srcs = [file, "//bazel:pytest_main.py"],
            main = "//bazel:pytest_main.py",
            args = ["$(rootpath %s)" % file],
            data = shared + ["//:files_for_tests"],
            deps = deps,
        )
    native.test_suite(name = name, tests = [file.removesuffix(".py") for file in files])
