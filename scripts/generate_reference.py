#!/usr/bin/env python3
"""Prints docs/reference.md, from the public headers. It relies on the way that clang-format lays them out."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[1] / "include" / "numcore"

INTRODUCTION = """# API reference

`scripts/generate_reference.py` writes this page from the headers. [Semantics](semantics.md) has the rules that hold for
every operation. Options are given by name and in the order shown, as in `sum(x, {.axis = 0, .keepdims = true})`.

| Header | Contents |
|---|---|"""

SCOPE = re.compile(r"(template <.*>\s)?(namespace|class|struct|enum|typedef struct)\b[^(]*\{", re.DOTALL)
MARKERS = re.compile(r"\[\[nodiscard\]\]\s|(?<!#define )NUMCORE_(C_)?API |\binline ")
# What the language needs and a reader does not: tags, forward declarations, and members that only copy or destroy.
PLUMBING = re.compile(
    r"ByName by_name|struct \w+;$|class \w+;$|~|explicit \w+\((std::shared_ptr<const|const Definition)"
    r"|(\w+)\((const \2&|\2&&)\)|\w+& operator=\(const \w+&\)( noexcept)? ="
)


@dataclass
class Item:
    """A declaration with the comment above it, or a comment alone."""

    comment: list[str]
    code: str = ""
    remark: str = ""  # The comment after it.
    members: list["Item"] | None = None
    starts_group: bool = False
    ending: str = "};"


def public_lines(header: Path) -> Iterator[str]:
    text = header.read_text()
    text = re.sub(r"(?s)namespace (numcore::)?detail \{.*?// namespace (numcore::)?detail\n", "", text)
    text = re.sub(r"(?ms)^ private:\n.*?(?=^\};)|^#ifdef __cplusplus\n.*?\n", "", text)
    text = re.sub(r"(?s)/\* (.*?)\s*\*/", lambda block: "// " + re.sub(r"\n \* ?", "\n// ", block[1]), text)
    text = re.sub(r"(?m)^(#(?!define NUMCORE_API)(.*\\\n)*.*| public:| *// NOLINT.*)\n", "", text)
    text = re.sub(r"NUMCORE_OPERATOR\((\S+), (\w+)\)", r"Tensor operator\1(const A& a, const B& b);  // \2", text)
    return iter(text.splitlines())


def is_whole(code: str) -> bool:
    is_balanced = code.count("(") == code.count(")") and code.count("{") == code.count("}")
    return is_balanced and (code.endswith((";", "}")) or code.startswith("#"))


def signature_of(code: str) -> str:
    """Without a function's body and initialisers."""
    if code.endswith("}"):
        depth = 0
        for start in reversed(range(len(code))):
            depth += {"}": 1, "{": -1}.get(code[start], 0)
            if depth == 0:
                code = re.sub(r"(\)| noexcept) : .*", r"\1", code[:start].rstrip()) + ";"
                break
    return MARKERS.sub("", code).replace("( ", "(")


def items_in(lines: Iterator[str], scope: Item) -> Iterator[Item]:
    """Reads up to the end of the scope."""
    item = Item([])
    for line in map(str.strip, lines):
        if not item.code and line.startswith("}"):
            scope.ending = line
            return
        if not item.code and not line:
            if item.comment:
                yield item
            item = Item([], starts_group=True)
        elif line.startswith("//"):
            item.comment += [] if item.code else [line.lstrip("/").removeprefix(" ")]
        else:
            code, _, remark = line.partition(" //")
            item.code, item.remark = f"{item.code} {code}".strip(), remark.lstrip("/< ")
            if SCOPE.fullmatch(item.code):
                item.members = list(items_in(lines, item))
            elif not is_whole(item.code) and not scope.code.startswith("enum"):
                continue
            item.code = signature_of(item.code)
            if not PLUMBING.match(item.code):
                yield item
            item = Item([], starts_group=item.starts_group and bool(PLUMBING.match(item.code)))


def code_of(item: Item, indent: str = "") -> Iterator[str]:
    lines = textwrap.wrap(item.code, 116, initial_indent=indent, subsequent_indent=f"{indent}    ")
    if item.remark:
        lines[-1] += f"  // {item.remark}"
    yield from lines
    if item.members is not None:
        for member in item.members:
            yield from (f"  // {line}".rstrip() for line in member.comment)
            yield from code_of(member, "  ")
        yield item.ending


def name_of(item: Item) -> str:
    """Nothing for an enumeration of C that has no name."""
    code, removed = item.code, 1
    while removed:
        code, removed = re.subn(r"(?<!operator)(?<!operator<)<[^<>]*>|requires\([^()]*\)", "", code)
    name = re.search(r"(operator\W+?|\w+)(?=[(;{]| [={:]| __)", code)
    return name[1] if name and name[1] != "enum" else ""


def prose_of(item: Item) -> str:
    return re.sub(r"\bdocs/(\w+\.md)", r"[\1](\1)", "\n".join(item.comment))


def paragraphs_of(items: list[Item], outer: str = "") -> Iterator[str]:
    """Each run of declarations, and then the comment that describes it."""
    groups: list[list[Item]] = []
    for item in items:
        if item.starts_group or item.comment or not groups:
            groups.append([])
        groups[-1].append(item)
    for first, *rest in groups:
        if first.code.startswith("namespace"):
            inner = outer + first.code.split()[1]
            yield f"In the namespace `{inner}`:"
            yield from paragraphs_of(first.members or [], f"{inner}::")
            continue
        if first.code:
            names = dict.fromkeys(f"`{name}`" for item in (first, *rest) if (name := name_of(item)))
            yield "### " + (", ".join(names) or "Constants")
            yield "\n".join(["```cpp", *(line for item in (first, *rest) for line in code_of(item)), "```"])
        else:
            yield "---"  # A comment alone is about all that follows.
        if first.comment:
            yield prose_of(first)


def main() -> None:
    index, sections = [INTRODUCTION], []
    for header in sorted(HEADERS.rglob("*.h*"), key=lambda path: path.relative_to(HEADERS).as_posix()):
        opening, *items = items_in(public_lines(header), Item([]))
        if not items and "::detail" in header.read_text():
            continue
        name = header.relative_to(HEADERS).as_posix()
        prose = prose_of(opening)
        summary = re.split(r"\.\s|\.$", prose)[0].replace("\n", " ")
        index.append(f"| [{name}](#{re.sub(r'[./]', '', name)}) | {summary} |")
        sections += [f"## {name}", prose, *paragraphs_of(items)]
    print("\n\n".join(["\n".join(index), *sections]))


if __name__ == "__main__":
    main()
