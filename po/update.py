"""Gathers the text to translate into perfmonitor.pot, and merges that into each translation.

With an argument, only writes the template there. Sources are found, not listed.
"""
import configparser
import json
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
SHOWN_KEYS = ("Title", "TitleSmt", "Family", "Explanation", "Advice")
C_OPTIONS = ["--keyword=_", "--keyword=N_", "--keyword=C_:1c,2", "--keyword=NC_:1c,2",
             "--keyword=g_dngettext:2,3", "--flag=N_:1:pass-c-format",
             "--flag=g_strdup_printf:1:c-format", "--flag=g_dngettext:2:pass-c-format",
             "--flag=g_dngettext:3:pass-c-format"]


def find(*patterns):
    return sorted(str(path.relative_to(SOURCE)) for pattern in patterns
                  for path in SOURCE.glob(pattern))


def key_file_entries():
    """The titles and explanations in the built-in key files, as a template."""
    places = {}
    for path in find("data/metrics/*.metrics", "data/presets.ini"):
        file = configparser.ConfigParser(interpolation=None, delimiters="=")
        file.read(SOURCE / path, encoding="utf-8")
        for text in (group.get(key) for group in file.values() for key in SHOWN_KEYS):
            if text:
                places.setdefault(text, path)
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
    return header + "".join(
        f'\n#: {path}\nmsgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n'
        for text, path in places.items())


def write_template(template):
    def extract(*arguments):
        subprocess.run(["xgettext", "--from-code=UTF-8", "--add-comments=Translators",
                        "--add-location=file", "--package-name=perfmonitor",
                        "--copyright-holder=The PerfMonitor developers", "-o", template,
                        *arguments], cwd=SOURCE, check=True)

    extract(*C_OPTIONS, *find("src/**/*.[ch]"))
    with tempfile.NamedTemporaryFile("w", suffix=".pot", encoding="utf-8") as entries:
        entries.write(key_file_entries())
        entries.flush()
        extract("--join-existing", entries.name, *find(
            "src/**/*.ui", "data/**/*.ui", "data/*.policy.in", "data/*.desktop.in",
            "data/*.metainfo.xml.in"))
    # Without the date, the file changes only when the text does.
    lines = template.read_text(encoding="utf-8").splitlines(keepends=True)
    template.write_text("".join(line for line in lines if not line.startswith('"POT-Creation')),
                        encoding="utf-8")


def main():
    if len(sys.argv) > 1:
        write_template(Path(sys.argv[1]).resolve())
        return
    template = SOURCE / "po" / "perfmonitor.pot"
    write_template(template)
    for translation in find("po/*.po"):
        subprocess.run(["msgmerge", "--quiet", "--update", "--backup=none", "--add-location=file",
                        translation, template], cwd=SOURCE, check=True)
        subprocess.run(["msgfmt", "--check-format", "--statistics", "--verbose", "-o", "/dev/null",
                        translation], cwd=SOURCE, check=True)


if __name__ == "__main__":
    main()
