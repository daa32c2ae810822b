"""Runs the query of every panel and variable of the Grafana dashboards, as their data sources would."""
import json
import unittest

from support import ROOT, perfdb, perfdb_json, scalar, serving, sql_rows

DATABASES = ["pebs", "ibs", "names", "example-lbr"]


def load(name):
    return json.loads((ROOT / "dashboards" / f"{name}.json").read_text())


def sqlite_panels(database):
    """Each panel's rows, with every variable at its first option."""
    dashboard = load("sqlite")
    chosen = {}

    def answer(query):
        for name, value in chosen.items():
            query = query.replace(f"${{{name}}}", str(value))
        return sql_rows(database, query)

    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            chosen[variable["name"]] = answer(variable["query"])[0]["__value"]
    return {panel["title"]: answer(panel["targets"][0]["rawQueryText"]) for panel in dashboard["panels"]}


def selected(target, document):
    def select(row, column):
        value = row[column["selector"]]
        assert value is None or isinstance(value, (str, list)) == (column["type"] == "string"), column
        return value

    rows = document[target["root_selector"]] if target["root_selector"] else document
    return [{column["text"]: select(row, column) for column in target["columns"]} for row in rows]


def json_panels(database):
    document = perfdb_json(database, "export", "json")
    return {panel["title"]: selected(panel["targets"][0], document) for panel in load("json")["panels"]}


def served_panels(name, address, get):
    """Each panel's rows, with every variable at its default but for the server's port."""
    dashboard = load(name)

    def rows(target):
        url = target["url"]
        for variable in dashboard["templating"]["list"]:
            url = url.replace(f"${{{variable['name']}}}", variable["query"])
        assert url.startswith("http://127.0.0.1:8742/api/"), url
        return selected(target, get(url.replace("http://127.0.0.1:8742", address)))

    return {panel["title"]: rows(panel["targets"][0]) for panel in dashboard["panels"]}


def cells(heatmap):
    return sum(count for row in heatmap for name, count in row.items() if name != "time")


class Dashboards(unittest.TestCase):
    def test_every_panel_has_rows_and_the_fields_that_it_formats(self):
        for name, panels_of in [("sqlite", sqlite_panels), ("json", json_panels)]:
            answers = [panels_of(database) for database in DATABASES]
            for panel in load(name)["panels"]:
                with self.subTest(dashboard=name, panel=panel["title"]):
                    rows = [row for panels in answers for row in panels[panel["title"]]]
                    self.assertTrue(rows)
                    for override in panel.get("fieldConfig", {}).get("overrides", []):
                        self.assertIn(override["matcher"]["options"], rows[0])
                    target = panel["targets"][0]
                    self.assertEqual(target.get("queryText"), target.get("rawQueryText"))

    def test_a_served_dashboard_shows_each_new_import(self):
        def add(example):
            perfdb("growing", "import", "--binaries", ROOT / "tests/data", ROOT / f"tests/data/{example}.data")

        add("pebs")
        with serving("growing") as (address, get):
            for example in ["pebs-padded", "ibs"]:
                add(example)
                exported = json_panels("growing")
                self.assertEqual(served_panels("json", address, get), exported)
                panels = served_panels("server", address, get)
                self.assertEqual(panels["Recordings"][-1]["name"], f"{example}.data")
                self.assertTrue(all(panels.values()))
                for title in ["Top code", "Contended cache lines", "Flame graph"]:
                    self.assertEqual(panels[title], exported[title])
                self.assertEqual(cells(panels["Cost by latency and time"]),
                                 sum(row["cost"] or 0 for row in panels["Fields"]))

    def test_the_dashboards_agree(self):
        ours, theirs = json_panels("pebs"), sqlite_panels("pebs")
        for title, fields in [("Top code", ["symbol", "samples", "self"]), ("Latency by level", ["samples", "cost"]),
                              ("Flame graph", ["level", "value", "self"])]:
            def figures(rows, fields=fields):
                return sorted([row[field] for field in fields] for row in rows
                              if row.get("op", "load") == "load" and row.get("samples", 1))

            with self.subTest(title):
                self.assertEqual(figures(ours[title]), figures(theirs[title]))
        for variable in theirs["Top data"]:
            self.assertEqual(variable["cost"], sum(row["cost"] or 0 for row in ours["Top data"]
                                                   if row["data_symbol"] == variable["data"]))
        self.assertEqual(sorted((row["cache_line"], row["hitm"]) for row in ours["Contended cache lines"]),
                         sorted((row["cache_line"], row["hitm"]) for row in theirs["Lines with HITM transfers"]))

    def test_the_panels_over_time_hold_every_sample(self):
        for panels in [sqlite_panels("ibs"), json_panels("ibs")]:
            self.assertEqual(cells(panels["Samples over time"]), scalar("ibs", "SELECT count(*) FROM samples"))
            self.assertEqual(cells(panels["Latency over time"]),
                             scalar("ibs", "SELECT count(latency) FROM mem_samples"))
            times = [row["time"] for row in panels["Latency over time"]]
            self.assertEqual(len({round(b - a, 6) for a, b in zip(times, times[1:])}), 1)
