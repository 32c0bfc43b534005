"""The spellings of dtypes, and the one column that each belongs to."""

import re
from functools import cache

import polars as pl

# By column, in the order to show: the other spellings.
_BOOLEAN = {"bool": "bool8 bool_ boolean b8 i1 int1"}
_INTEGER = {
    "uint2": "",
    "uint4": "u4",
    "uint8": "u8 ui8 byte uchar uint8_t unsigned_char",
    "uint16": "u16 ui16 ushort uint16_t unsigned_short",
    "uint32": "u32 ui32 uint uintc uint32_t unsigned unsigned_int",
    "uint64": "u64 ui64 ulong ulonglong uintl uint64_t unsigned_long unsigned_long_long"
    " unsigned___int64",
    "int2": "",
    "int4": "i4",
    "int8": "i8 s8 char schar int8_t signed_char",
    "int16": "i16 s16 short int16_t",
    "int32": "i32 s32 int intc int32_t",
    "int64": "i64 s64 long intl int64_t longlong long_long __int64",
}
_FLOAT4 = {"float4_e2m1fn": "float4e2m1", "float4_e2m1fn_x2": ""}
_FLOAT8 = {
    "float8": "fp8",
    "float8_e4m3fn": "float8e4m3fn float8_e4m3 float8e4nv fp8e4nv fp8_e4m3 f8e4m3",
    "float8_e4m3fnuz": "float8e4m3fnuz float8e4b8",
    "float8_e4b15": "float8e4b15",
    "float8_e5m2": "float8e5m2 float8e5 fp8e5 fp8_e5m2 f8e5m2",
    "float8_e5m2fnuz": "float8e5m2fnuz float8e5b16",
    "float8_e8m0fnu": "float8e8m0",
}
_HALVES = {
    "float16": "half fp16 f16 __half half_t af_half mlfloat16",
    "bfloat16": "bf16 __nv_bfloat16",
}
_FLOATS = {
    "float32": "float fp32 f32",
    "float64": "double fp64 f64",
    "float128": "longdouble long_double",
}
_COMPLEX = {
    "complex32": "chalf complex<half>",
    "complex64": "cfloat af_cfloat complex<float>",
    "complex128": "cdouble af_cdouble complex<double>",
    "complex256": "clongdouble",
}
_QUANTIZED = {"quint2x4": "", "quint4x2": "", "quint8": "qu8", "qint8": "qs8", "qint32": ""}
_TABLE = _BOOLEAN | _INTEGER | _FLOAT4 | _FLOAT8 | _HALVES | _FLOATS | _COMPLEX | _QUANTIZED

_COLUMNS = {
    spelling: column for column, others in _TABLE.items() for spelling in (column, *others.split())
}
DTYPE_SPELLINGS = frozenset(_COLUMNS)
_ORDER = {column: index for index, column in enumerate(_TABLE)}
_LIBRARY = re.compile(r"^(?:(?:struct|class) )?(?:\w+(?:\.|::))*")

dtype_classes: dict[str, frozenset[str]] = {
    "complex": frozenset(_COMPLEX),
    "integer": frozenset(_INTEGER),
    "unsigned": frozenset(column for column in _INTEGER if column.startswith("u")),
    "floating": frozenset(_FLOAT4 | _FLOAT8 | _HALVES | _FLOATS),
    "reduced precision": frozenset(_HALVES),
    "float8": frozenset(_FLOAT8),
    "quantized": frozenset(_QUANTIZED),
}

# Spellings that mean a dtype wherever they stand, unlike `long`, `half` or `i1`.
PLAIN_DTYPE = (
    r"(?:bool8?|q?u?int\d{1,2}(?:x\d)?|b?float(?:16|32|64|128)|complex(?:32|64|128|256)|bf16"
    r"|(?:float|fp)[48](?:_?e\d[a-z\d]*(?:_x2)?)?|fp(?:16|32|64)|c?longdouble|u?longlong|u?intc)"
)


def without_library(spelling: str) -> str:
    """`torch.float16` as `float16`, and `struct af::af_cfloat` as `af_cfloat`."""
    return _LIBRARY.sub("", spelling.strip())


@cache
def dtype_column(spelling: str) -> str:
    """The name that all spellings of a dtype share. Several dtypes stay comma-separated."""
    keys = map(_key, spelling.split(","))
    return ",".join(dict.fromkeys(_COLUMNS.get(key, key) for key in keys))


def dtype_columns(spellings: pl.Series) -> pl.Series:
    """`dtype_column` of each value."""
    return spellings.replace({name: dtype_column(name) for name in spellings.drop_nulls().unique()})


def dtype_spellings(column: str) -> tuple[str, ...]:
    """The other ways to write a dtype, such as `fp16` and `torch.half`."""
    others = _TABLE.get(column, "").split()
    words = [column, *filter(str.isalpha, others)]
    return (*others, *(f"torch.{word}" for word in words), f"np.{column}", f"numpy.{column}")


def per_dtype(tests: pl.DataFrame) -> pl.DataFrame:
    """The rows with one dtype each in `dtype_column`: a test of two dtypes counts for both."""
    if not tests["dtype_column"].str.contains(",", literal=True).any():
        return tests
    return tests.with_columns(pl.col("dtype_column").str.split(",")).explode("dtype_column")


def dtype_order(column: str) -> tuple[int, tuple[int, ...], str]:
    """A sort key: bool, integers, floats and complex by width, then others, then combinations."""
    dtypes = column.split(",")
    return len(dtypes), tuple(_ORDER.get(dtype, len(_ORDER)) for dtype in dtypes), column


def _key(spelling: str) -> str:
    return without_library(spelling).lower().replace(" ", "_")
