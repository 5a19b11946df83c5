"""Every feature through each interface that offers it: python -m benchmarks.features [SECTION ...]"""
