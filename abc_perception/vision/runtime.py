"""Run ONNX networks on the chosen device."""

from typing import Any

from abc_perception.arrays import Array
from abc_perception.errors import InputError, explain_import_error

_CPU, _CUDA, _TENSORRT = (f'{name}ExecutionProvider' for name in ('CPU', 'CUDA', 'Tensorrt'))
PROVIDERS = {'cpu': [_CPU], 'cuda': [_CUDA, _CPU], 'tensorrt': [_TENSORRT, _CUDA, _CPU]}


class DeviceError(InputError):
    """ONNX Runtime is absent, or can't run the network on the requested device."""


class Network:
    """One ONNX graph with a single input."""

    def __init__(self, graph: bytes, *, device: str = 'cpu', threads: int = 1) -> None:
        """Load the graph. A device that doesn't work is refused, never swapped for the CPU."""
        runtime, device = _onnx_runtime(), device.lower()
        if device not in PROVIDERS:
            raise DeviceError(f'device must be one of {", ".join(PROVIDERS)}, not "{device}"')
        wanted = PROVIDERS[device][0]
        if wanted not in runtime.get_available_providers():
            raise DeviceError(
                f'device "{device}" needs {wanted}, but this ONNX Runtime has only '
                f'{", ".join(runtime.get_available_providers())}. Install a GPU build, or use "cpu"'
            )
        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads
        # Spinning workers would take cores from the planner between frames.
        options.add_session_config_entry('session.intra_op.allow_spinning', '0')
        providers = [(name, _provider_options(name)) for name in PROVIDERS[device]]
        try:
            self._session = runtime.InferenceSession(graph, options, providers=providers)
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            raise DeviceError(f'ONNX Runtime cannot load the model: {error}') from error
        if self._session.get_providers()[0] != wanted:
            raise DeviceError(f'{wanted} did not start: check the GPU and its driver, or use "cpu"')
        self._session.disable_fallback()
        self._input = self._session.get_inputs()[0].name

    def __call__(self, batch: Array) -> list[Array]:
        """Return the graph's outputs."""
        return list(self._session.run(None, {self._input: batch}))


def available_devices() -> list[str]:
    """List the devices that this build of ONNX Runtime has a provider for."""
    offered = _onnx_runtime().get_available_providers()
    return [device for device, providers in PROVIDERS.items() if providers[0] in offered]


def _provider_options(provider: str) -> dict[str, Any]:
    if provider == _CUDA:
        # The default searches all algorithms anew for each batch size, in the middle of a frame.
        return {'cudnn_conv_algo_search': 'HEURISTIC'}
    return {}


def _onnx_runtime() -> Any:
    try:
        import onnxruntime
    except ImportError as error:
        raise DeviceError(explain_import_error(error)) from error
    return onnxruntime
