"""Validates real output against schemas/json, and checks that the schemas describe every field in it."""
import copy
import json
import re
import subprocess
import unittest

import jsonschema

from support import BUILD, PERFDB, ROOT, WORK, attempt, perfdb, perfdb_json, run

DATABASES = ["pebs", "ibs", "names", "example-pebs", "example-ibs", "example-lbr"]


def load(name):
    schema = json.loads((ROOT / "schemas/json" / f"{name}.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return schema


def closed(schema, keys):
    """The schemas allow fields that a later version adds. This copy allows none."""
    if not isinstance(schema, dict):
        return schema
    result = {name: closed(part, keys) for name, part in schema.items()}
    if schema.get("type") == "object":
        inherited = dict.fromkeys(keys, True) if "$ref" in schema else {}
        # `events` names its fields after the events, so its schema gives their type.
        others = result.pop("unevaluatedProperties", False)
        result.update(properties={**inherited, **result["properties"]}, additionalProperties=others)
    return result


def validate(output, schema):
    keys = schema.get("$defs", {}).get("keys", {}).get("properties", {})
    jsonschema.Draft202012Validator(closed(schema, keys)).validate(output)


class Schemas(unittest.TestCase):
    def test_the_document(self):
        schema = load("export-json")
        filled = set()
        for database in DATABASES:
            for options in [[], ["--weight", "samples", "--time", "0.1,1", "--bucket", "12.5ms"], ["--pid", "1"]]:
                with self.subTest(database=database, options=options):
                    document = perfdb_json(database, "export", "json", *options)
                    validate(document, schema)
                    filled |= {name for name, rows in document.items() if rows}
        self.assertEqual(filled, set(schema["properties"]))

    def test_a_wrong_document_is_refused(self):
        document = perfdb_json("pebs", "export", "json")
        for field, value in [("cache_line", 4096), ("verdict", "bad"), ("threads", None), ("surprise", 1)]:
            wrong = copy.deepcopy(document)
            wrong["contended_lines"][0][field] = value
            with self.subTest(field), self.assertRaises(jsonschema.ValidationError):
                validate(wrong, load("export-json"))

    def test_the_shapes_for_grafana(self):
        for name, database, *options in [("flamegraph", "names"), ("flamegraph", "pair", "old", "new"),
                                         ("heatmap", "pebs"), ("heatmap", "ibs", "--bucket", "99.5ms")]:
            with self.subTest(name=name, database=database):
                rows = perfdb_json(database, "export", name, *options)
                self.assertGreater(len(rows), 1)
                validate(rows, load(f"export-{name}"))

    def test_every_report(self):
        schema = load("reports")
        cases = report_cases()
        self.assertEqual({name for name, *_ in cases}, set(schema["$defs"]) - {"keys"})
        listed = re.search(r"^Reports:\n(.*?)\n\n", perfdb("pebs", "--help"), re.MULTILINE | re.DOTALL)[1]
        self.assertLessEqual({line.split()[0] for line in listed.splitlines()}, set(schema["$defs"]))
        for name, database, *words in cases:
            with self.subTest(" ".join(words)):
                rows = perfdb_json(database, *words, "--format", "json", "--limit", "200")
                self.assertTrue(rows)
                validate(rows, {"$ref": f"#/$defs/{name}", "$defs": schema["$defs"]})


def all_keys():
    """The error for a wrong key lists the right ones."""
    refusal = attempt(PERFDB, "top", "--by", "?", "-d", "pebs.db")
    keys = re.search(r"\w+(, \w+){20,}", " ".join(refusal.stderr.split()))[0]
    return keys.split(", ")


def import_reads(name, source, function="main"):
    """A database in which a function's first access reads the variable `one`."""
    (WORK / f"{name}.c").write_text(source)
    run("gcc", "-g", "-O1", "-pie", f"{name}.c", "-o", name)
    base = 0x108000  # where Valgrind would load it
    address = base + int(re.search(r"(\w+) B one", run("nm", name))[1], 16)
    listing = run("objdump", f"--disassemble={function}", name)
    ip = base + int(re.search(r"(?m)^ +(\w+):.*(mov|add).*\(", listing)[1], 16)
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", name))[1]
    subprocess.run([BUILD / "tests/query/generate-from-trace", f"{name}.data", WORK / name, build_id],
                   input=f"I  {ip:x},1\n L {address:x},1\n" * 1000, text=True, cwd=WORK, check=True)
    perfdb(name, "import", f"{name}.data")
    return name


def import_padded():
    return import_reads("padded", "struct padded { char a; long b; char c; } one;\nint main(void) { return one.a; }\n")


def import_looping():
    return import_reads("looping", "struct pair { long a, b; } one;\nint main(void) {}\n"
                        "long sum(struct pair *p) { long s = 0; while (s < 99) s += p++->a; return s; }\n", "sum")


def report_cases():
    line = perfdb_json("pebs", "sharing", "--format", "json")[0]["cache_line"]
    return [
        ("info", "pair", "info"),
        ("info", "example-lbr", "info"),
        ("diagnose", "example-pebs", "diagnose"),
        ("top", "names", "top"),
        ("events", "example-pebs", "events"),
        *[("mem", "example-pebs", "mem", "--by", key) for key in all_keys()],
        ("mem", "ibs", "mem"),
        ("mem", "ibs", "mem", "--working-set"),
        ("mem-histogram", "pebs", "mem", "--histogram", "--by", "level"),
        ("sharing", "pebs", "sharing"),
        ("sharing-line", "pebs", "sharing", "--line", line),
        ("sharing-line", "example-pebs", "sharing", "--line", "stats"),
        ("layout", "example-pebs", "layout"),
        ("layout-type", "example-pebs", "layout", "queue"),
        ("layout-loops", import_looping(), "layout", "pair", "--loops"),
        ("layout-advice", import_padded(), "layout", "padded", "--advice"),
        *[("annotate", f"example-{kind}", "annotate") for kind in ["pebs", "ibs", "lbr"]],
        ("ibs", "example-ibs", "ibs", "--by", "line"),
        ("ibs-fetch", "example-ibs", "ibs", "--fetch"),
        ("stacks", "pebs", "stacks"),
        ("stacks", "pebs", "stacks", "--inverted"),
        *[("branches", "example-lbr", "branches", "--by", by)
          for by in ["edge", "function", "from_line,to_dso_addr,to_build_id"]],
        ("branches", "names", "branches", "--by", "target"),
        ("branches-block", "example-lbr", "branches", "--by", "block"),
        ("branches-loop", "example-lbr", "branches", "--by", "loop"),
        ("precision", "example-lbr", "precision"),
        ("precision", "example-ibs", "precision"),
        ("precision-blame", "example-lbr", "precision", "--blame"),
        ("diff", "pair", "diff"),
        ("diff", "pair", "diff", "--fail-above", "1000000"),
        ("diff", "pair", "diff", "--relative", "--by", "level"),
    ]
