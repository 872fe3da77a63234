"""Run the speed benchmarks or the simulations, each in a process of its own so that none sees another's memory."""

import pkgutil
import subprocess
import sys
import time

import benchmarks

SIMULATIONS = {
    "contenders",
    "duels",
    "entities",
    "estimates",
    "honest_leads",
    "intervals",
    "ordering",
}

if __name__ == "__main__":
    names = {module.name for module in pkgutil.iter_modules(benchmarks.__path__)} - {"__main__", "checks"}
    for name in sorted(SIMULATIONS if sys.argv[1:] == ["simulations"] else names - SIMULATIONS):
        print(f"\n== {name} ==", flush=True)
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
        print(f"({time.perf_counter() - started:.0f} s in all)")
