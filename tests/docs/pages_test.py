"""The pages of the manual: their commands, excerpts and links, and those that are generated."""

import os
import re
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NUMCORE = Path(sys.argv.pop(1)).resolve()
MISSING = "No such file|cuda:99"


def blocks(page: Path, language: str) -> list[str]:
    return [textwrap.dedent(body) for body in re.findall(rf"```{language}\n(.*?) *```", page.read_text(), re.DOTALL)]


def without_figures(text: str) -> str:
    """Register counts, errors, times, the processor and its libraries differ from one machine to the next."""
    return re.sub(
        r"(?m)^cpu: .*|^  skipped the kernel.*\n| of \d+ in .*|[\d.]+ s\b|(?<=escape) +\d+ +",
        "",
        re.sub(r"[\d.]+ of", " of", text),
    )


def anchors(page: Path) -> set[str]:
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


class Pages(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "examples").symlink_to(ROOT / "examples")

    def shell(self, command: str) -> subprocess.CompletedProcess[str]:
        settings = {
            "PATH": f"{NUMCORE.parent}:{os.environ['PATH']}",
            "NUMCORE_DEVICE": "cpu",
            "NUMCORE_CACHE_DIR": str(self.folder / "cache"),
        }
        return subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def test_sessions_print_what_they_show(self) -> None:
        for page in PAGES:
            for block in blocks(page, "console"):
                for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
                    with self.subTest(command):
                        printed = self.shell(command).stdout
                        if "built without" in printed:
                            self.skipTest("it needs the CUDA backend")
                        self.assertEqual(without_figures(printed), without_figures(shown))

    def test_commands_are_right_calls(self) -> None:
        """Some name a file or a GPU that is not here, and fail for that."""
        for page in PAGES:
            for command in re.findall(r"(?m)^numcore .*", "".join(blocks(page, "sh"))):
                with self.subTest(command):
                    outcome = self.shell(command.replace("--device cuda", "--device cuda:99"))
                    self.assertTrue(outcome.returncode == 0 or re.search(MISSING, outcome.stdout), outcome.stdout)

    def test_excerpts_are_in_the_source(self) -> None:
        files = [path for top in ("include", "kernels", "src", "tools") for path in (ROOT / top).rglob("*.*")]
        source = " ".join("".join(path.read_text(errors="ignore") for path in files).split())
        for excerpt in blocks(ROOT / "docs/adding-an-operation.md", "cpp"):
            self.assertTrue(" ".join(excerpt.split()) in source, excerpt)

    def test_cmake_samples_are_in_projects_that_are_built(self) -> None:
        lists = [*(ROOT / "tests").rglob("CMakeLists.txt"), ROOT / "examples/custom_kernel/CMakeLists.txt"]
        built = "".join(path.read_text() for path in lists)
        for page in PAGES:
            for call in re.findall(r"(?m)^(\w+\([^#\n]*\))", "".join(blocks(page, "cmake"))):
                pattern = re.sub(r"\bapp\b|\bmy_program\b", r"\\w+", re.escape(call))
                self.assertTrue(re.search(pattern, built), call)

    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_generated_pages_are_current(self) -> None:
        for page, command in (
            ("support.md", "numcore ops --support"),
            ("reference.md", f"'{sys.executable}' '{ROOT}/scripts/generate_reference.py'"),
        ):
            is_current = self.shell(command).stdout == (ROOT / "docs" / page).read_text()
            self.assertTrue(is_current, f"run: {command} > docs/{page}")


if __name__ == "__main__":
    unittest.main()
