import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from opboard.analyse.backends.distinguishing import distinguishing_names
from opboard.analyse.backends.places import Place, needs_evidence, place_sources
from opboard.settings.schema import Expected, Named, Settings


def distinguishing(tests):
    rows = [(path, test) for path in tests for test in tests[path]]
    schema = {"source": pl.String, "test": pl.UInt64}
    return distinguishing_names(pl.DataFrame(rows, schema=schema, orient="row"))


def places(paths, known=frozenset(), **settings):
    """Each path's `backend:config`, where all the paths hold the same tests."""
    config = Settings(**settings)
    if needs_evidence(paths, config):
        known |= distinguishing(dict.fromkeys(paths, range(4)))
    found = place_sources(paths, known, config).values()
    return [f"{place.backend or '-'}:{place.config or ''}".rstrip(":") for place in found]


PYTORCH = "test-reports/{}/inductor.test_cuda/inductor.test_cuda-{}.xml"

# The paths of one run that all hold the same tests, and where each belongs.
LAYOUTS = """
night-1/eager/shard-0.xml night-1/aot_eager/shard-0.xml | eager aot_eager
junit-inductor-3/a.xml test-results-aot_eager-shard-2/a.xml | inductor aot_eager
CUDA/r.xml AOT-Eager/r.xml | cuda aot_eager
xml/gpu.xml xml/cpu.xml log/gpu.log | gpu cpu gpu
test_results_cuda.xml | cuda
onnx-nightly/openvino/r.xml onnx-nightly/reference/r.xml.gz | openvino reference
triton-nightly/acme/r.xml triton-nightly/zenith/r.xml | acme zenith
triton-nightly/shard-1.xml | -
triton-ci-101/junit.xml | -
cuda-nightly/junit.xml | cuda
cuda-results/junit.xml | cuda
junit-inductor-3/junit.xml | inductor
fix-inductor-bug/junit.xml | -
fix-inductor-bug/acme/r.xml fix-inductor-bug/zenith/r.xml | acme zenith
fix-inductor-bug/eager/r.xml fix-inductor-bug/inductor/r.xml | eager inductor
fix-inductor-bug/acme/r.xml fix-inductor-bug/inductor/r.xml | acme inductor
fix-acme-bug/acme/r.xml fix-acme-bug/zenith/r.xml | acme zenith
triton/acme/r.xml triton/zenith/r.xml | acme zenith
out/unit-gpu-tests/acme/r.xml out/unit-gpu-tests/zenith/r.xml | acme zenith
out/inductor/fast/r.xml out/inductor/slow/r.xml | inductor:fast inductor:slow
ops-eager/r.xml ops-inductor/r.xml | eager inductor
dynamo.test_misc/dynamo.test_misc-86d5b.xml dynamo.test_misc/dynamo.test_misc-d062d_2.xml | - -
results-ubuntu-latest-3.11/r.xml results-macos-14-3.11/r.xml | -:ubuntu -:macos-14
myproject/shard-1.xml | -
thunder-xdist.txt | -
MyChip/r.xml my-other-chip/r.xml | MyChip my-other-chip
backend-a/r.xml backend-b/r.xml | backend-a backend-b
芯片/r.xml puce-é/r.xml | 芯片 puce-é
results.xml results-acme.xml | - acme
acme/report.xml zenith/pytest.log | acme zenith
mine/acme/r.xml mine/zenith/r.xml mine/logs/job-77.log | acme zenith -
acme/r.xml zenith/r.xml apex/pytest.log | acme zenith apex
test-reports-acme-2-of-4.zip/junit.xml test-reports-zenith-1-of-4.zip/junit.xml | acme zenith
reports-eager-3.zip/s.xml reports-eager-3.attempt-2.3.zip/s.xml | eager eager
acme/ops.xml acme/fast/ops.xml zenith/ops.xml | acme acme:fast zenith
test_batch_norm_cuda.xml | -
cuda/eager/r.xml cuda/inductor/r.xml | eager inductor
cuda/eager/r.xml cuda/inductor/r.xml cpu/eager/r.xml | eager:cuda inductor:cuda eager:cpu
jax/cpu/r.xml jax/gpu/r.xml | cpu gpu
cuda/a100/r.xml cuda/H100/r.xml | cuda:a100 cuda:h100
cuda/fast/r.xml cuda/slow/r.xml | cuda:fast cuda:slow
cuda11.8/r.xml cuda12.1/r.xml | cuda:cuda11.8 cuda:cuda12.1
junit-cuda-11.8.xml junit-cuda-12.1.xml | cuda:11.8 cuda:12.1
x32/r.xml x64/r.xml | x32 x64
arm64/r.xml x64/r.xml | -:arm64 -:x64
cpu/r.xml a100/r.xml | cpu a100
cuda/x32/r.xml cuda/x64/r.xml | cuda:x32 cuda:x64
py3.11/r.xml py3.12/r.xml | -:py3.11 -:py3.12
linux-acme/r.xml windows-acme/r.xml | -:linux -:windows
acme/py311.xml acme/py312.xml zenith/py311.xml | acme:py311 acme:py312 zenith:py311
acme_npu/r.xml zenith_npu/r.xml cpu/r.xml | acme_npu zenith_npu cpu
inductor/r.xml inductor-max-autotune/r.xml | inductor inductor-max-autotune
test_cuda.xml test_cpu.xml cuda_test.xml TEST-com.acme.Cuda.xml | - - - -
inductor.test_torchinductor/a.xml | -
test_ops-cuda.xml test_ops-cpu.xml | cuda cpu
xml/shard-0.xml log/shard-0.log | - -
nightly_ops.xml console_capture.log ctrf/ops-ctrf.json | - - -
attempt-1/r.xml attempt-2/r.xml retry3/r.xml | - - -
ops.xml rerun-failed.xml | - -
r-3f9a1c07be55d210.xml r-0b7e44c1d2aa9f31.xml | - -
2027-01-04T03-59-09Z/r.xml 20270104_0412/r.xml 2027.01.05/r.xml | - - -
test-reports-test-inductor-1-2-linux.g5.4xlarge.nvidia.gpu_4711.zip/a.xml | inductor
logs-test-default-1-2-linux.gpu_47.zip/a.log logs-test-slow-1-1-linux.big_48.zip/a.log | - -:slow
"""


@pytest.mark.parametrize("line", LAYOUTS.strip().splitlines())
def test_layouts(line):
    paths, expected = line.split(" | ")
    assert places(paths.split()) == expected.split()


def test_pytorch_variants_are_configurations():
    paths = [
        PYTORCH.format(*p)
        for p in [("python-pytest", "ab"), ("dist-gloo", "cd"), ("dist-nccl", "e")]
    ]
    assert places(paths) == ["-", "-:dist-gloo", "-:dist-nccl"]
    assert distinguishing(dict.fromkeys(paths, range(4))) == set()


@pytest.mark.parametrize(
    ("tests", "expected"),
    [
        ({"unary.xml": [1, 2], "binary.xml": [3, 4]}, set()),
        ({"unary.xml": [0, 1, 2], "binary.xml": [0, 3, 4]}, set()),
        ({"acme/r.xml": range(99), "zenith/r.xml": [1]}, {"acme", "zenith"}),
        ({"a/unary.xml": [1], "a/binary.xml": [2], "b/every.xml": [1, 2]}, {"a", "b"}),
        ({"a-x.xml": [1], "a-y.xml": [2], "b-x.xml": [1], "b-y.xml": [2]}, {"a", "b"}),
        ({}, set()),
    ],
)
def test_names_tell_only_between_the_same_tests(tests, expected):
    assert distinguishing(tests) == expected


def test_a_lone_survivor_keeps_its_name_in_any_letter_case():
    assert places(["night-2/my-chip/r.xml"]) == ["-"]
    assert places(["night-2/My_Chip/r.xml"], frozenset({"my-chip"})) == ["my-chip"]
    assert places(["cuda/a100/r.xml"], frozenset({"a100"})) == ["cuda:a100"]


@pytest.mark.parametrize(
    ("nightly", "lone", "expected"),
    [
        ("ops-eager/r.xml ops-inductor/r.xml", "ops-eager/r.xml", "eager"),
        ("x-cuda/jax/r.xml x-cpu/jax/r.xml x-cpu/tvm/r.xml", "x-cuda/jax/r.xml", "jax:cuda"),
        ("ops-cuda-a100/r.xml ops-cuda-h100/r.xml", "ops-cuda-a100/r.xml", "cuda:a100"),
        ("main/acme/r.xml main/zenith/r.xml", "fix-acme-bug/zenith/r.xml", "zenith"),
        ("main/eager/r.xml main/inductor/r.xml", "fix-inductor-bug/eager/r.xml", "eager"),
    ],
)
def test_a_run_of_one_backend_is_named_as_in_the_nightly(nightly, lone, expected):
    paths = nightly.split()
    assert expected in places(paths)
    known = (
        distinguishing(dict.fromkeys(paths, range(4)))
        if needs_evidence(paths, Settings())
        else set()
    )
    assert places([lone], frozenset(known)) == [expected]


@pytest.mark.parametrize("step", ["Run tests", "Check the kernels"])
def test_githubs_log_archive_belongs_to_the_reports_beside_it(step):
    layout = (
        "{}/r.xml",
        "logs/0_Operator tests {} 0.txt",
        f"logs/Operator tests {{}} 0/5_{step}.txt",
    )
    paths = [f"run/{path.format(name)}" for name in ("acme", "zenith") for path in layout]
    assert places(paths) == 3 * ["acme"] + 3 * ["zenith"]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["night-1/eager/shard-0.xml", "night-1/inductor/shard-0.log"], False),
        (["myproject/eager/report.xml", "myproject/inductor/report.xml"], False),
        ([PYTORCH.format("dist-gloo", "ab"), "report.xml"], False),
        (["acme/report.xml"], True),
        (["cuda/a100/report.xml"], True),
        (["cuda/eager/report.xml", "cpu/eager/report.xml"], True),
    ],
)
def test_needs_evidence(paths, expected):
    assert needs_evidence(paths, Settings()) is expected


def test_names_from_the_settings():
    settings = {
        "backends": (Named("Chip-1"),),
        "configs": (Named("small"),),
        "expected": Expected(backends=("main",)),
    }
    assert places(["junit-chip_1-small.xml", "main/report.xml"], **settings) == [
        "Chip-1:small",
        "main",
    ]


@pytest.mark.parametrize("glob", ["box-*", "box-*/", "**/BOX-*/*.xml", "./night/box-7/r.xml"])
def test_a_glob_declares_the_backend(glob):
    config = Settings(backends=(Named("acme", match=(glob,)),))
    found = place_sources(["night/box-7/r.xml", "night/inbox-7/r.xml"], frozenset(), config)
    assert list(found.values()) == [Place("acme", declared=True), Place()]


def test_runs_stay_apart_under_one_glob():
    backends = (Named("acme", match=("box-*",)), Named("zenith", match=("other",)))
    paths = ["box-a/r.xml", "box-b/r.xml", "other/r.xml"]
    assert places(paths, backends=backends) == ["acme:box-a", "acme:box-b", "zenith"]


def test_a_glob_declares_the_configuration():
    configs = (Named("old", match=("a100",)), Named("new", match=("h100",)))
    assert places(["cuda/a100/r.xml", "cuda/h100/r.xml"], configs=configs) == [
        "cuda:old",
        "cuda:new",
    ]


@pytest.mark.parametrize(
    ("path", "shard", "shards"),
    [
        ("eager/shard-0.xml", 0, None),
        ("Shard_12/r.xml", 12, None),
        ("junit-acme-2-of-4.zip/r.xml", 2, 4),
        ("shard3of16.log", 3, 16),
        ("test-reports-runattempt2-test-default-1-3-linux.rocm.gpu.2_4711.zip/r.xml", 1, 3),
        ("junit-inductor-3/r.xml", None, None),
        ("run-4/report-20270104.xml", None, None),
        ("test_split_2_of_4.xml", None, None),
        ("shard-3f9a1c07.xml", None, None),
    ],
)
def test_a_shard_is_only_what_plainly_says_so(path, shard, shards):
    place = place_sources([path], frozenset(), Settings())[path]
    assert (place.shard, place.shards) == (shard, shards)


NAMES = st.sampled_from(["cuda", "cpu", "eager", "inductor", "acme", "zenith", "a100", "py3.11"])


@given(
    st.lists(st.lists(NAMES, min_size=1, max_size=3, unique=True), min_size=2, unique_by=frozenset),
    st.sampled_from("/-_"),
)
@example([["cuda"], ["cpu", "py3.11"], ["py3.11", "cpu", "eager"]], "/")
def test_runs_that_the_path_tells_apart_never_collapse(runs, glue):
    paths = [f"night/junit-{glue.join(names)}/shard-1.xml" for names in runs]
    assert len(set(places(paths))) == len(paths)


def test_a_folder_that_was_a_backend_beside_its_sibling_stays_one_alone():
    known = distinguishing(dict.fromkeys(["x32/r.xml", "x64/r.xml"], range(4)))
    assert places(["x64/r.xml"], known) == ["x64"]
