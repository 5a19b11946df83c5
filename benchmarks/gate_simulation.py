"""How often equal systems fail a gate by slice, and how often a slice whose rate has doubled is caught.

Run from the project's folder: python -m benchmarks.gate_simulation [TRIALS]
"""

import sys

from tests.statistics.simulation import POPULATIONS, simulate_gate

SHAPES = [(2, 11), (10, 5), (10, 40), (50, 11)]

if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1_000
    print(
        "| Population | Slices | Units in each | Equal systems fail | Uncorrected | A doubled slice fails |"
    )
    print("|---|---|---|---|---|---|")
    for name, population in POPULATIONS.items():
        for slices, units in SHAPES:
            shares = " | ".join(f"{share:.1%}" for share in simulate_gate(population, slices, units, trials))
            print(f"| {name} | {slices} | {units} | {shares} |", flush=True)
