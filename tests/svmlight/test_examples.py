"""Data files: what is read, what is refused, and that writing loses nothing."""

import bz2
import gzip
import lzma
import math
from decimal import Decimal, localcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from mlclf import read_svmlight, write_svmlight
from mlclf.svmlight import files, formatting
from mlclf.svmlight.errors import FileFormatError

seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
finite = st.floats(allow_nan=False, allow_infinity=False)
CLEAN = b"1 1:0.5 3:2 # first\n-1 2:-4\n1\n"


def assert_clean(examples):
    assert examples.X.toarray().tolist() == [[0.5, 0, 2], [0, -4, 0], [0, 0, 0]]
    assert examples.X.has_canonical_format
    assert examples.y.tolist() == [1, -1, 1]


def test_reads_what_scikit_learn_reads(reference):
    X, y = load_svmlight_file(reference / "test.dat", zero_based=False)
    examples = read_svmlight(reference / "test.dat")
    assert np.array_equal(examples.X.toarray(), X.toarray())
    assert np.array_equal(examples.y, y)


def test_named_fields_stand_anywhere_and_any_label_is_kept(file):
    examples = read_svmlight(file("#\n3 1:1 qid:7 2:2 cost:0.5 sid:9\n\n-2.5 #a#b\n"))
    assert examples.X.toarray().tolist() == [[1, 2], [0, 0]]
    assert examples.y.tolist() == [3, -2.5]
    assert examples.cost.tolist() == [0.5, 1]
    assert examples.qid.tolist() == [7, 0]
    assert examples.lines.tolist() == [2, 4]
    assert examples.comments == {1: b"a#b"}


MESSY = {
    "byte-order mark": b"\xef\xbb\xbf" + CLEAN,
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "CR": CLEAN.replace(b"\n", b"\r"),
    "blank lines": b"\n \n" + CLEAN.replace(b"\n", b"\n\t\n\n"),
    "indented comments": CLEAN.replace(b"\n", b"\n   # 1 1:1\n"),
    "no final newline": CLEAN[:-1],
    "unsorted": b"1 3:2 1:0.5\n-1 2:-4\n1\n",
    "tabs and spaces": b" " + CLEAN.replace(b" ", b" \t ").replace(b"\n", b" \n "),
    "Latin-1 comment": CLEAN.replace(b" # first", b"#caf\xe9"),
    "padded values": b"1 1: .50 3:  2.00\n-1 qid: 1 cost: 1 2:\t-4\n1\n",
    "other spellings": b"+1.0 01:.5 3:2.\n-1e0 2:-40E-1 3:0\n1.\n",
}


@pytest.mark.parametrize("block_bytes", [4, 7, 2**20])
@pytest.mark.parametrize("kind", MESSY)
def test_messy_files_equal_the_clean_one(file, monkeypatch, kind, block_bytes):
    monkeypatch.setattr(files, "BLOCK_BYTES", block_bytes)
    assert_clean(read_svmlight(file(MESSY[kind])))


@pytest.mark.parametrize("block_bytes", [4, 2**20])
@pytest.mark.parametrize(
    ("line", "token", "cause"),
    [
        ("spam 1:1", "spam", "target"),
        ("1:1 2:1", "1:1", "target"),
        ("1,2 1:1", "1,2", "target"),
        ("nan 1:1", "nan", "target"),
        ("1e999 1:1", "1e999", "too large"),
        ("1 1:1_0", "1:1_0", "finite number"),
        ("1 1:nan", "1:nan", "finite number"),
        ("1 1:inf", "1:inf", "finite number"),
        ("1 1:1e999", "1:1e999", "too large"),
        ("1 1:0,5", "1:0,5", "finite number"),
        ("1 1:0x10", "1:0x10", "finite number"),
        ("1 1:1.2.3", "1:1.2.3", "finite number"),
        ("1 1:1e", "1:1e", "finite number"),
        ("1 1:.", "1:.", "finite number"),
        ("1 1:-", "1:-", "finite number"),
        ("1 1: 2:3", "1:", "finite number"),
        ("1 1: ", "1:", "finite number"),
        ("1 1:2:3", "1:2:3", "finite number"),
        ("1 1:１", "1:１", "finite number"),
        ("1 0.5 0.7", "0.5", "index:value"),
        ("1 -1:2", "-1:2", "index:value"),
        ("1 word:2", "word:2", "index:value"),
        ("1 costs:2", "costs:2", "index:value"),
        ("1 2:1 2:5 # 2:9", "2:5", "already"),
        ("1 2:0 1:1 02:5", "02:5", "already"),
        ("1 cost:1 cost:2", "cost:2", "already"),
        ("1 qid:1 qid:2", "qid:2", "already"),
        ("1 cost:-1", "cost:-1", "not negative"),
        ("1 qid:1.5", "qid:1.5", "whole number"),
        ("1 0:1", "0:1", "zero_based=True"),
        ("1 100000000:1", "100000000:1", "99,999,999"),
        ("1 3000000000:1", "3000000000:1", "99,999,999"),
        ("1 18446744073709551617:1", "18446744073709551617:1", "99,999,999"),
        ("1 1:" + "1" * 3000, "1:" + "1" * 38 + "...", "limit"),
        ("1 1:\x1b[2J\u202e\0", r"1:\x1b[2J\u202e\x00", "finite number"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_error_gives_file_line_and_token(
    file, monkeypatch, block_bytes, line, token, cause
):
    monkeypatch.setattr(files, "BLOCK_BYTES", block_bytes)
    with pytest.raises(FileFormatError, match=cause) as caught:
        read_svmlight(file(f"# head\r\n1 2:1\r\n\r\n{line}\r\n1 2:7\r\n"))
    assert str(caught.value).startswith(f"data, line 4, '{token}': ")


@pytest.mark.parametrize("text", ["", "\n", "# only this"])
def test_a_file_needs_an_example(file, text):
    with pytest.raises(FileFormatError, match="no examples"):
        read_svmlight(file(text))


def test_zero_based(file):
    path = file("")
    dump_svmlight_file(np.eye(2), [1, 2], str(path), zero_based=True)
    assert np.array_equal(read_svmlight(path, zero_based=True).X.toarray(), np.eye(2))
    write_svmlight(path, [[3, 0]], [1], zero_based=True)
    assert path.read_text() == "1 0:3 1:0\n"


def test_n_features_pads_but_never_drops(file):
    assert read_svmlight(file(CLEAN), n_features=9).X.shape == (3, 9)
    with pytest.raises(FileFormatError, match=r"line 1, '3:2'.* 2 features"):
        read_svmlight(file(CLEAN), n_features=2)


@pytest.mark.parametrize(
    ("suffix", "codec"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)]
)
class TestCompression:
    def test_round_trip(self, file, suffix, codec):
        examples = read_svmlight(file(codec.compress(CLEAN), "a" + suffix))
        assert_clean(examples)
        write_svmlight("b" + suffix, examples.X, examples.y)
        text = codec.decompress(Path("b" + suffix).read_bytes())
        assert text == CLEAN.replace(b" # first", b"")

    def test_damage_is_reported(self, file, suffix, codec):
        whole = codec.compress(CLEAN)
        flipped = whole[:15] + bytes([whole[15] ^ 255]) + whole[16:]
        plain = [] if suffix == ".xz" else [CLEAN]
        for damaged in [*plain, flipped, *(whole[:k] for k in range(len(whole)))]:
            with pytest.raises(FileFormatError, match=f"^a{suffix}"):
                read_svmlight(file(damaged, "a" + suffix))

    def test_expansion_is_limited(self, file, monkeypatch, suffix, codec):
        monkeypatch.setattr(files, "FREE_EXPANSION_BYTES", 1000)
        with pytest.raises(FileFormatError, match="expands more than 200 times"):
            read_svmlight(file(codec.compress(b" " * 10**6), "a" + suffix))


def test_plain_text_that_format_1_wrote_as_xz_still_opens(file):
    assert_clean(read_svmlight(file(CLEAN, "old.xz")))


def test_line_length_is_limited(file, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 2**20)
    with pytest.raises(FileFormatError, match=r"line 2.*longer than the limit of 1 MB"):
        read_svmlight(file(b"1\n1" + b" " * 2**22 + b"1:1\n"))


def assert_read_as_python_does(file, tokens):
    examples = read_svmlight(file("".join(f"{t} 1:{t}\n" for t in tokens)))
    assert examples.y.tolist() == [float(t) for t in tokens]
    assert np.array_equal(examples.X.toarray()[:, 0], examples.y)


@seeded
@given(
    st.lists(
        st.from_regex(
            r"[+-]?([0-9]{1,25}(\.[0-9]{0,25})?|\.[0-9]{1,25})([eE][+-]?[0-9]{1,2})?",
            fullmatch=True,
        ),
        min_size=1,
        max_size=3,
    )
)
def test_any_decimal_is_rounded_correctly(file, tokens):
    assert_read_as_python_does(file, tokens)


def awkward_floats():
    rng = np.random.default_rng(0)
    edges = np.r_[2.0 ** np.arange(-1074, 1023, 3), 10.0 ** np.arange(-300, 300, 3)]
    any_bits = rng.integers(1, 2**63 - 2**53, 500).view(float)
    return np.r_[edges, np.nextafter(edges, 0), any_bits, rng.normal(size=500)].tolist()


def test_decimals_at_and_beside_a_tie_are_rounded_correctly(file):
    tokens = ["9007199254740993", "1e23", "1e-400", "0e999", "0." + "0" * 400 + "1e401"]
    with localcontext(prec=1200):
        for x in awkward_floats()[::3]:
            tie = (Decimal(x) + Decimal(math.nextafter(x, math.inf))) / 2
            tokens += [f"{tie:e}", *(f"{tie:.{k}e}" for k in (16, 17, 18, 30))]
    assert_read_as_python_does(file, tokens)


def test_written_numbers_are_exact_and_as_short_as_pythons(file):
    def digits(text):
        return len(Decimal(text).normalize().as_tuple().digits)

    values, path = awkward_floats(), file("")
    write_svmlight(path, np.empty((len(values), 0)), values)
    tokens = path.read_text().split()
    assert [float(t) for t in tokens] == values
    assert [digits(t) for t in tokens] == [digits(repr(x)) for x in values]


@pytest.mark.parametrize(
    "X", [[[0, 4], [0, 6]], [[4, 0], [6, 0]], [[0, 0], [0, 0]], [[0.1 + 0.2], [1]]]
)
def test_no_column_or_digit_is_lost(file, X):
    write_svmlight("data", X, [1, -1])
    assert read_svmlight("data").X.toarray().tolist() == X


@seeded
@given(
    X=arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.just(0) | finite),
    target=finite,
    zero_based=st.booleans(),
    form=st.sampled_from([np.array, sparse.csr_array, sparse.coo_matrix, pd.DataFrame]),
)
def test_round_trip(file, monkeypatch, X, target, zero_based, form):
    monkeypatch.setattr(formatting, "BLOCK_NUMBERS", 5)
    y = target / np.arange(1, len(X) + 1)
    write_svmlight("data", form(X), y, zero_based=zero_based)
    examples = read_svmlight("data", zero_based=zero_based)
    assert np.array_equal(examples.X.toarray(), X)
    assert np.array_equal(examples.y, y)


def test_writing_sums_repeats_and_leaves_its_input_alone(file):
    X = sparse.csr_array(([1.0, 2.0, 3.0], [1, 0, 1], [0, 3]), shape=(1, 3))
    write_svmlight("data", X, [1])
    assert Path("data").read_text() == "1 1:2 2:4 3:0\n"
    assert (X.indices.tolist(), X.indptr.tolist()) == ([1, 0, 1], [0, 3])


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1, np.nan]], [1], r"\(NaN\) in row 0, column 1"),
        ([[1]], [np.inf], "y has inf in row 0"),
        ([[1]], ["spam"], "y must hold real numbers"),
        (np.ma.masked_equal([[1, 2]], 2), [1], r"X has .*\(masked\) value in row 0"),
        ([[1]], np.ma.masked_equal([1], 1), r"y has .*\(masked\) value in row 0"),
        (sparse.csr_array(([1.0], [5], [0, 1]), shape=(1, 2)), [1], "ind"),
        ([[1j]], [1], "X must hold real numbers"),
        (sparse.csr_array([[1j]]), [1], "X must hold real numbers"),
        ([[1]], [1, 2], "1 rows"),
        ([1, 2], [1, 2], "table"),
        (np.empty((0, 2)), [], "no rows"),
        (sparse.csr_array((1, 10**8)), [1], "99,999,999"),
    ],
)
def test_writing_refuses_what_the_format_cannot_hold(file, X, y, cause):
    with pytest.raises(ValueError, match=cause):
        write_svmlight("data", X, y)
    assert not list(Path().iterdir())


PIECES = [*"0129.-+e:# \t\r\n\0", "cost:", "qid:", "sid:", "\n1 ", " 1:", "9" * 20]


@seeded
@given(
    st.binary() | st.lists(st.sampled_from(PIECES)).map("".join),
    st.sampled_from(["data", "data", "data.gz", "data.bz2", "data.xz"]),
)
def test_any_bytes_give_examples_or_our_error(file, content, name):
    try:
        examples = read_svmlight(file(content, name))
    except FileFormatError as error:
        message = str(error)
    else:
        examples.X.check_format()
        assert np.isfinite([*examples.X.data, *examples.y, *examples.cost]).all()
        return
    assert message.startswith(name)
    assert message.isprintable()
