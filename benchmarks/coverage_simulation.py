"""How often intervals cover the truth, and equal systems get a verdict.

Run from the project's folder: python -m benchmarks.coverage_simulation
"""

from tests.statistics.simulation import POPULATIONS, UNIT_COUNTS, simulate

TRIALS = 20_000

if __name__ == "__main__":
    print("| Population | Units | Rate covered | Change covered | False verdicts |\n|---|---|---|---|---|")
    for name, population in POPULATIONS.items():
        for units in UNIT_COUNTS:
            shares = " | ".join(f"{share:.1%}" for share in simulate(population, units, TRIALS))
            print(f"| {name} | {units} | {shares} |")
