"""Releases of real projects, each with an everyday change.

The change adds a function and a test of it, and gives an old test one more assertion. A first check
of it therefore runs all that there is: the change, the base, the red proof and the replay.
"""

from dataclasses import dataclass
from pathlib import Path

from cases import apply
from releases import Registry, crates, debian_go, history, npm, pypi
from setting import Setting
from timing import shell


@dataclass(frozen=True)
class Project:
    runner: str
    registry: Registry
    name: str
    version: str
    #: Shell lines that make the release run by itself, and without linters that would pad its time.
    preparation: str
    edits: list[list[str]]

    def lay_out(self, setting: Setting) -> Path:
        """A repository whose last commit is the change."""
        project = history(setting, self.registry, self.name, self.version)
        commit = "git add -A; git commit -q --allow-empty -m"
        shell(f"{self.preparation}\n{commit} Prepare", project, setting.env)
        for edit in self.edits:
            apply(edit, project)
        shell(f"{commit} Change", project, setting.env)
        return project


def in_python(source: str, tests: str, assertion: str, more: str) -> list[list[str]]:
    module = source.removeprefix("src/").removesuffix(".py").replace("/", ".")
    test = f"def test_double():\n    from {module} import double\n\n    assert double(2) == 4\n"
    return [
        ["append", source, "\n\ndef double(value):\n    return 2 * value\n"],
        ["append", tests, f"\n\n{test}"],
        ["replace", tests, assertion, f"{assertion}\n{more}"],
    ]


CLICK = Project(
    "pytest",
    pypi,
    "click",
    "8.5.1",
    r"""
    sed -i '/^\[tool.mypy\]/,$d' pyproject.toml
    mkdir src/click.dist-info; cp PKG-INFO src/click.dist-info/METADATA
    """,
    in_python(
        "src/click/types.py",
        "tests/test_types/test_IntRange.py",
        "assert type.convert(value, None, None) == expect",
        "    assert type.name.endswith('range')",
    ),
)
CACHETOOLS = Project(
    "pytest",
    pypi,
    "cachetools",
    "7.0.6",
    r"rm tox.ini; sed -i '/^\[tool.flake8\]/,$d' pyproject.toml",
    in_python(
        "src/cachetools/keys.py",
        "tests/test_lru.py",
        "self.assertNotIn(3, cache)",
        "        self.assertIn(4, cache)",
    ),
)
ZOD = Project(
    "Vitest",
    npm,
    "zod",
    "4.1.12",
    """
    mv src/v3 ../v3; git rm -rq .; mv ../v3 src; rm -r src/benchmarks
    ln -s "$VIRTUAL_ENV/../node/node_modules" node_modules
    echo '{"type": "module", "scripts": {"test": "vitest run"}}' >package.json
    echo 'export default { resolve: { alias: { "zod/v3": "/src/index.ts" } } };' >vitest.config.js
    """,
    [
        ["append", "src/external.ts", "export const double = (value: number) => 2 * value;\n"],
        [
            "append",
            "src/tests/number.test.ts",
            'test("double", () => {\n  expect(z.double(2)).toBe(4);\n});\n',
        ],
        [
            "replace",
            "src/tests/number.test.ts",
            "z.number().parse(1.5);",
            "expect(z.number().parse(1.5)).toBe(1.5);",
        ],
    ],
)
SEMVER = Project(
    "Cargo",
    crates,
    "semver",
    "1.0.27",
    "cargo generate-lockfile -q",
    [
        ["append", "src/lib.rs", "\npub fn double(value: u64) -> u64 {\n    2 * value\n}\n"],
        [
            "append",
            "tests/test_identifier.rs",
            "\n#[test]\nfn test_double() {\n    assert_eq!(semver::double(2), 4);\n}\n",
        ],
        [
            "replace",
            "tests/test_identifier.rs",
            "assert_eq!(identifier.as_str(), expected);",
            "assert_eq!(identifier.as_str(), expected);\n        assert!(identifier.is_ascii());",
        ],
    ],
)
PFLAG = Project(
    "Go",
    debian_go,
    "golang-github-spf13-pflag-dev",
    "1.0.6~git20210604-d5e0c0615ace-1",
    # Today's `go vet` refuses that line.
    "sed -i '/Println.*defaultOutput/d' flag_test.go",
    [
        ["append", "flag.go", "\nfunc double(value int) int {\n\treturn 2 * value\n}\n"],
        [
            "append",
            "flag_test.go",
            "\nfunc TestDouble(t *testing.T) {\n\tif double(2) != 4 {\n\t\tt.Fail()\n\t}\n}\n",
        ],
        [
            "replace",
            "flag_test.go",
            "\tif called {",
            "\tif GetCommandLine().NArg() != 0 {\n\t\tt.Fail()\n\t}\n\tif called {",
        ],
    ],
)
PROJECTS = [CLICK, CACHETOOLS, ZOD, SEMVER, PFLAG]
