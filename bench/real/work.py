"""Writes, parses, groups and sorts records, and walks a graph of objects."""
import json


class Town:
    def __init__(self, name: str) -> None:
        self.name = name
        self.roads: list[Town] = []


def reachable(start: Town) -> int:
    seen, waiting = {start.name}, [start]
    while waiting:
        for town in waiting.pop().roads:
            if town.name not in seen:
                seen.add(town.name)
                waiting.append(town)
    return len(seen)


def main() -> None:
    size = 200_000
    text = json.dumps([{"id": n, "name": f"user {n * 7919 % size}", "tags": [n % 7, n % 11], "score": n / 3}
                       for n in range(size)])
    for _ in range(3):
        totals: dict[str, float] = {}
        for record in sorted(json.loads(text), key=lambda record: str(record["name"])):
            totals[record["name"][:8]] = totals.get(record["name"][:8], 0) + record["score"]
    towns = [Town(f"town {n}") for n in range(size)]
    for n, town in enumerate(towns):
        town.roads = [towns[(n * step + 1) % size] for step in (1, 48271, 16807)]
    print(len(totals), sum(reachable(town) for town in towns[:4]))


main()
