"""The `transformer` step, in step.py.

Before fitting, it finds a model's files (repository.py), reads its settings (settings.py), and
makes its ONNX network if it has to (exporting.py, quantizing.py). From then on encoder.py runs it.
"""
