"""How often equal systems fail a gate by slice, and how often a slice whose rate has doubled is caught.

Run from the project's folder: python -m benchmarks.gate_simulation [TRIALS]
"""

import sys

from tests.statistics.simulation import POPULATIONS, simulate_gate

# Datasets, slices in each, and units in each slice.
SHAPES = [(1, 2, 11), (1, 10, 5), (1, 10, 40), (1, 50, 11), (8, 2, 11)]

if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1_000
    shape = "| Population | Datasets | Slices | Units in each |"
    print(f"{shape} Equal systems fail | Uncorrected | A doubled slice fails |")
    print("|---|---|---|---|---|---|---|")
    for name, population in POPULATIONS.items():
        for datasets, slices, units in SHAPES:
            shares = " | ".join(
                f"{share:.1%}"
                for share in simulate_gate(population, slices, units, trials, datasets=datasets)
            )
            print(f"| {name} | {datasets} | {slices} | {units} | {shares} |", flush=True)
