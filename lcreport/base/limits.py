"""Sizes past which an input is refused, set well above what teams bring."""

FILE_BYTES = 512 * 2**20
UNPACKED_BYTES = 1024 * 2**20  # of an .npz, .xlsx, .parquet or a saved report
NESTING = 32  # of JSON values and of folders
STEPS = 20_000_000  # in one series of an iteration curve
SIZES = 10_000  # points of a size or parameter curve
MODELS = 10_000
CONSOLE_LINE = 4000  # bytes; a longer line of console output is passed over
CONSOLE_SHAPES = 200_000  # lines of console output that differ in more than their digits
CONSOLE_NAMES = 5000  # names with a number, in one console log
CONSOLE_RUNS = 1000  # folds or seeds in one console log
MAGNITUDE = 1e100  # beyond it squares overflow, and a value counts as infinite
TINY = 1 / MAGNITUDE  # below it ratios overflow: no logarithmic scale reaches there, and no tolerance
