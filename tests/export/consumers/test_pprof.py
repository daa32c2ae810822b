"""Reads the pprof export with `go tool pprof`."""
import re
import unittest

from support import import_traced, needs_tracer, perfdb, run, scalar, sql

WEIGHTS = {"samples": "1", "period": "period", "latency": "latency", "cost": "latency * period"}


def pprof(database, *options, export=()):
    perfdb(database, "export", "pprof", "-o", "profile.pb.gz", *export)
    return run("go", "tool", "pprof", "-symbolize=none", "-nodefraction=0", "-nodecount=0", *options, "profile.pb.gz")


def top(database, *options, export=()):
    """Each name's self and total."""
    rows = re.findall(r"^ *(\d+)[a-z]* +\S+% +\S+% +(\d+)[a-z]* +\S+%  (.*)$",
                      pprof(database, "-top", *options, export=export), re.MULTILINE)
    return {name: (int(flat), int(total)) for flat, total, name in rows}


def expected(weight, condition="1", name="f.symbol"):
    rows = sql("pebs", f"""
        SELECT name, sum(weight * leaf), sum(weight) FROM (
            SELECT {name} AS name, s.weight, min(f.depth) = 0 AS leaf
            FROM (SELECT stack_id, sum({weight}) AS weight FROM mem_samples WHERE op = 'load' AND {condition}
                  GROUP BY 1) s
            CROSS JOIN stack_frames f ON f.stack_id = s.stack_id GROUP BY s.stack_id, 1)
        GROUP BY 1""")
    assert rows
    return {name: (flat, total) for name, flat, total in rows}


class Pprof(unittest.TestCase):
    def test_every_value_is_there(self):
        for weight, expression in WEIGHTS.items():
            with self.subTest(weight):
                self.assertEqual(top("pebs", f"-sample_index={weight}"), expected(expression))

    def test_weight_picks_the_default_value(self):
        self.assertEqual(top("pebs"), expected("period"))
        self.assertEqual(top("pebs", export=["--weight", "latency"]), expected("latency"))

    def test_labels_select_samples(self):
        for focus, condition in [("level=^L3$", "level = 'L3'"), ("tid=4202", "tid = 4202"),
                                 ("thread=^shop$", "comm = 'shop'"), ("remote=true", "remote")]:
            with self.subTest(focus):
                self.assertEqual(top("pebs", f"-tagfocus={focus}"), expected("period", condition))

    def test_source_lines_are_there(self):
        by_line = {re.sub(r" .*:", ":", name): figures for name, figures in top("pebs", "-lines").items()}
        self.assertEqual(by_line, expected("period", name="f.symbol || ':' || f.line"))

    @needs_tracer
    def test_inlined_functions_are_frames(self):
        import_traced("inlined")
        rows = sql("inlined", """
            SELECT symbol || iif(inlined, ' (inline)', ''), sum(period * (depth = 0)), sum(period)
            FROM sample_frames WHERE dso LIKE '%/inlined' AND symbol NOT NULL GROUP BY 1""")
        shown = top("inlined", export=["--dso", "inlined"])
        self.assertEqual(shown, {name: (flat, total) for name, flat, total in rows})
        self.assertIn(f"every_round;add_up_to {shown['add_up_to (inline)'][0]}\n",
                      perfdb("inlined", "export", "folded", "--inline"))

    def test_awkward_names_stay_text(self):
        shown = pprof("names", "-top", "-sample_index=samples")
        self.assertIn(f"100% of {scalar('names', 'SELECT count(*) FROM samples')} total", shown)
        for name in ["semi;colon 12+0x", "=1+2+0x", "bad\ufffd", "two\\nlines", "\\x1b[31mred"]:
            self.assertIn(name, shown)
        self.assertNotIn("\033", shown + pprof("names", "-tags") + pprof("names", "-raw"))
