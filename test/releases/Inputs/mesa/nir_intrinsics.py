# A stand-in for Mesa's script, with just what nir-op-tables asks of it.
from types import SimpleNamespace

INTR_INDICES = BASE, ORBIT, TIDE = [SimpleNamespace(name=n) for n in ("base", "orbit", "tide")]
PURE = ["NIR_INTRINSIC_CAN_ELIMINATE", "NIR_INTRINSIC_CAN_REORDER"]


def load(name, sources, indices, flags):
    return name, SimpleNamespace(
        num_srcs=len(sources), src_components=sources, has_dest=True, dest_components=1,
        indices=indices, flags=flags, bit_sizes=[32], bit_size_src=-1)


INTR_OPCODES = dict([load("load_moon_phase", [1], [BASE, ORBIT, TIDE], PURE),
                     load("load_local_invocation_index", [], [], PURE),
                     load("load_sample_id", [], [ORBIT], PURE),
                     load("load_view_index", [1], [], PURE)])
