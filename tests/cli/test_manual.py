"""--help, the shell completions and the manual agree with each other."""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, eustall
from shells import SHELLS, complete

PAGES = {path.stem: path.read_text() for path in sorted((SOURCE / "man").glob("*.scd"))}
OPTION = r"(?<![\w-])(--[a-z][a-z-]*|-[a-zA-Z])(?![\w-])"


@cache
def commands():
    listed = eustall("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listed.splitlines()]


@cache
def options(command):
    """Each short and long option in --help, with the name of its argument or ""."""
    found = {}
    listed = eustall(command, "--help").stdout.split("Options:\n")[1].split("\n\n")[0]
    for line in listed.splitlines():
        if line.lstrip().startswith("-"):
            words = line.strip().split("  ")[0].replace(", ", " ").split()
            argument = "" if words[-1].startswith("-") else words.pop()
            found.update(dict.fromkeys(words, argument))
    return found


def plain(text):
    """Without scdoc's marks for bold and underlined text."""
    return re.sub(r"(?<!\\)[*]|(?<![\w\\])_|(?<!\\)_(?!\w)|\\", "", text)


def documented_options(command):
    """The options that head a paragraph of the command's page."""
    heads = re.findall(r"^\*-.*(?=\n\t)", PAGES[f"eustall-{command}.1"], re.MULTILINE)
    return {option for head in heads for option in re.findall(OPTION, plain(head))}


def test_every_command_has_a_page_and_every_page_a_command():
    assert {"record", "analyze"} <= set(commands())
    pages = {page for page in PAGES if page.endswith(".1")}
    assert pages == {"eustall.1", *(f"eustall-{command}.1" for command in commands())}


def test_the_main_page_leads_to_every_other():
    linked = {".".join(link) for link in re.findall(r"([\w-]+)\((\d)\)", plain(PAGES["eustall.1"]))}
    assert set(PAGES) <= linked


@pytest.mark.parametrize("command", commands())
def test_a_page_describes_exactly_the_options_in_help(command):
    everywhere = {"-h", "--help"}
    assert documented_options(command) - everywhere == set(options(command)) - everywhere


@pytest.mark.parametrize("command", commands())
def test_a_page_names_every_choice_of_an_option(command):
    words = set(re.findall(r"[\w-]+", plain(PAGES[f"eustall-{command}.1"])))
    for argument in options(command).values():
        assert not argument.islower() or set(argument.split("|")) <= words


def test_examples_use_only_options_that_exist():
    texts = {**PAGES, **{command: eustall(command, "--help").stdout for command in commands()}}
    texts.update({path.name: path.read_text() for path in SOURCE.glob("*.md")})
    checked = 0
    for name, text in texts.items():
        for command, rest in re.findall(r"\beustall ([a-z]+)((?: [^\s|;&`]+)*)", plain(text)):
            if command in commands():
                used = re.findall(OPTION, re.split(r" \[?--[ \]]|[.,:] ", rest)[0])
                assert set(used) <= set(options(command)), (name, command, rest)
                checked += len(used)
    assert checked


@pytest.mark.parametrize("page", PAGES)
def test_a_page_renders_without_warnings(page):
    result = subprocess.run(
        ["man", "--warnings", "--local-file", BUILD / "man" / page],
        env={"PATH": "/usr/bin:/bin", "MANWIDTH": "80", "LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert re.search(rf"NAME\s+{page[:-2]} [-‐–] ", result.stdout)


def test_cross_references_lead_somewhere():
    texts = [*PAGES.values(), eustall("--help").stdout]
    texts += [eustall(command, "--help").stdout for command in commands()]
    for pattern in ("*.md", "cmd/**/*.[ch]", "lib/**/*.[ch]", "schema/**/*.*", "samples/**/*.s*"):
        texts += [path.read_text() for path in SOURCE.glob(pattern)]
    links = {link for text in texts for link in re.findall(r"(eustall[a-z-]*)\*?\((\d)\)", text)}
    assert links and {".".join(link) for link in links} - set(PAGES) == set()


@pytest.mark.parametrize("shell", SHELLS)
def test_completion_offers_the_commands_options_and_choices_in_help(shell):
    expected = {"eustall ": set(commands()), "eustall help ": set(commands())}
    for command in commands():
        expected[f"eustall {command} -"] = set(options(command))
        for option, argument in options(command).items():
            if argument.islower():
                expected[f"eustall {command} {option} "] = set(argument.split("|"))
    assert complete(shell, list(expected)) == expected


@pytest.mark.parametrize("shell", SHELLS)
def test_completion_knows_files_directories_and_the_recorded_command(shell):
    Path("run.eustall").touch()
    Path("results").mkdir()
    expected = {
        "eustall analyze ru": {"run.eustall"},
        "eustall analyze --top 5 --db ru": {"run.eustall"},
        "eustall analyze --top ru": {"ru"},
        "eustall analyze --source-dir r": {"results"},
        "eustall analyze --format=ht": {"--format=html"},
        "eustall record -o out -- setsi": {"setsid"},
        "eustall record --rate=251 setsi": {"setsid"},
        "eustall record -f cat ru": {"run.eustall"},
        "eustall record -- cat --on-dr": {"--on-dr"},
    }
    offered = complete(shell, list(expected))
    assert {line: {word.rstrip("/") for word in offered[line]} for line in offered} == expected
