import random
from itertools import pairwise

import pytest
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st

from foundation.inference.runtime import embed_passages, local_model
from foundation.inference.spec import Role
from ingestion.index.texts import model_text
from ingestion.text.blocks import Kind, Place, Word, as_markdown, table_block, text_block, text_offsets
from ingestion.text.caveats import EARLIER, STRUCK_OUT, marked
from ingestion.text.chunking import LONGEST_UNIT, ChunkSize, chunk
from ingestion.text.pipe_tables import parse_rows
from ingestion.text.sentences import CAVEAT, sentence_spans
from ingestion.text.tokens import count_tokens

WORDS = [
    "pump",
    "valve",
    "the",
    "of",
    "pressure",
    "1,577",
    "4.2",
    "AB-77",
    "für",
    "保証期間",
    "a|b",
    "U.S.",
    "report",
]
sizes = st.builds(ChunkSize, st.integers(64, 512), st.integers(0, 25))


def sentence(rng, longest=30):
    return " ".join(["Then", *rng.choices(WORDS, k=rng.randint(1, longest)), "ends."])


def random_block(rng):
    kind = rng.choice([Kind.HEADING, Kind.PARAGRAPH, Kind.PARAGRAPH, Kind.TABLE, Kind.CODE, Kind.LIST])
    if kind is Kind.TABLE:
        width = rng.randint(1, 6)
        rows = [[rng.choice([*WORDS, ""]) for _ in range(width)] for _ in range(rng.randint(1, 60))]
        return table_block(rows, rng.randint(0, min(2, len(rows))))
    if kind is Kind.HEADING:
        return text_block(kind, sentence(rng, 5), level=rng.randint(1, 3))
    longest = rng.choice([30, 30, 30, 700])
    lines = [sentence(rng, longest) for _ in range(rng.randint(1, 12))]
    return text_block(kind, (" " if kind is Kind.PARAGRAPH else "\n").join(lines))


documents = (
    st.integers().map(random.Random).map(lambda rng: [random_block(rng) for _ in range(rng.randint(1, 8))])
)


@given(documents, sizes)
def test_every_part_is_the_documents_own_text_and_no_text_is_lost(blocks, size):
    markdown, covered = as_markdown(blocks), set()
    for piece in chunk(blocks, size).pieces:
        for part in piece.parts:
            end = part.offset + part.end - part.start
            assert piece.text[part.start : part.end] == markdown[part.offset : end]
            covered.update(range(part.offset, end))
    for block, offset in zip(blocks, text_offsets(blocks), strict=True):
        assert {offset + at for at, character in enumerate(block.text) if not character.isspace()} <= covered


@given(documents, sizes)
def test_no_sentence_or_row_of_ordinary_length_is_cut(blocks, size):
    texts = [piece.text for piece in chunk(blocks, size).pieces]
    for block in blocks:
        whole_lines = block.kind in (Kind.TABLE, Kind.CODE)
        units = (
            block.text.split("\n")
            if whole_lines
            else [block.text[a:b] for a, b in sentence_spans(block.text)]
        )
        for unit in units:
            assert count_tokens(unit) > LONGEST_UNIT or any(unit in text for text in texts)


@given(st.integers().map(random.Random), sizes)
def test_prose_stays_within_the_size(rng, size):
    blocks = [text_block(Kind.PARAGRAPH, " ".join(sentence(rng, 10) for _ in range(30))) for _ in range(3)]
    assert max(count_tokens(piece.text) for piece in chunk(blocks, size).pieces) <= size.tokens


def test_a_heading_starts_a_chunk_and_names_its_section():
    blocks = [
        text_block(Kind.HEADING, "Pumps", level=1),
        text_block(Kind.HEADING, "Model A", level=2),
        text_block(Kind.PARAGRAPH, "It is rated at 4 bar."),
        text_block(Kind.HEADING, "Model B", level=2),
        text_block(Kind.PARAGRAPH, "It is rated at 6 bar."),
    ]
    first, second = chunk(blocks, ChunkSize()).pieces
    assert (first.section, second.section) == ("Pumps › Model A", "Pumps › Model B")
    assert second.text == "Model B\n\nIt is rated at 6 bar."


@pytest.mark.parametrize(("overlap", "shared"), [(0, False), (25, True)])
def test_long_prose_overlaps_by_whole_sentences(overlap, shared):
    block = text_block(Kind.PARAGRAPH, " ".join(f"Sentence {n} is about a valve here." for n in range(100)))
    pieces = chunk([block], ChunkSize(100, overlap)).pieces
    assert len(pieces) > 5
    for before, after in pairwise(pieces):
        assert (after.text.partition(".")[0] + "." in before.text) == shared


def test_each_chunk_of_a_long_table_carries_its_caption_and_column_names():
    rows = [["Part", "Lead time"], *([f"Part {n}", f"{n} days"] for n in range(600))]
    pieces = chunk(
        [text_block(Kind.PARAGRAPH, "Spare parts in stock"), table_block(rows)], ChunkSize()
    ).pieces
    assert len(pieces) > 5
    assert all(
        piece.text.startswith("Spare parts in stock\n\n| Part | Lead time |\n|---|---|\n") for piece in pieces
    )
    body = [row.cells[0].text for piece in pieces for row in parse_rows(piece.text)[1:]]
    assert body == [row[0] for row in rows[1:]]


def test_chunks_keep_to_one_page_or_slide():
    pages = [text_block(Kind.PARAGRAPH, [Word(f"Page{n}.", n, (0, 0, 1, 1))]) for n in (1, 2)]
    slides = [text_block(Kind.PARAGRAPH, f"Slide {n}.", place=Place(slide=n)) for n in (1, 2)]
    assert [piece.pages for piece in chunk(pages, ChunkSize()).pieces] == [[1], [2]]
    assert [piece.text for piece in chunk(slides, ChunkSize()).pieces] == ["Slide 1.", "Slide 2."]


def test_the_embedder_reads_every_word_of_a_chunk_with_its_title_and_headings():
    text = " ".join(f"The operator shall inspect valve {n} every 500 hours." for n in range(100))
    blocks = [text_block(Kind.HEADING, "Routine maintenance", level=1), text_block(Kind.PARAGRAPH, text)]
    model = local_model(Role.EMBEDDER, settings.EMBEDDER)
    for piece in chunk(blocks, ChunkSize()).pieces:
        given = model_text("Service manual", piece.section, piece.text, piece.parts)
        windows = model.windows(given)
        assert max(map(len, windows)) <= model.spec.max_tokens
        read = "".join(given[start:end] for window in windows for start, end in window.offsets)
        assert read == "".join(given.split())


def test_text_beyond_the_embedders_limit_still_moves_its_vector():
    start = "The valve opens slowly. " * 60
    texts = [start + "Whales sing in the deep ocean. " * 30, start + "Taxes are due in April. " * 30]
    whales, taxes = embed_passages(settings.EMBEDDER, texts)
    assert whales @ taxes < 0.9


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Dr. Weiss met J. Smith in the U.S. Senate. It rained.", 2),
        ("Alder Inc. (the Buyer) signed. (Nobody else did.) Birch left.", 3),
        ('Alder Inc. (the "Buyer") and Birch Inc. (the "Seller") Ltd signed. (a) Birch left.', 2),
        ("It costs 4.50 now. Is that much? Yes!", 3),
        ("保証期間は二年です。修理は無料です。", 2),
        ("1. Open the lid.\n2. Fill it.", 2),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text, count):
    assert len(list(sentence_spans(text))) == count


@given(st.lists(st.lists(st.text("ab |\\-1", max_size=6), min_size=2, max_size=2), min_size=1, max_size=4))
def test_a_tables_cells_are_read_back_as_they_were_written(rows):
    parsed = [[cell.text for cell in row.cells] for row in parse_rows(table_block(rows).text)]
    assert parsed == [[" ".join(cell.split()) for cell in row] for row in rows]


def test_every_sentence_of_marked_text_carries_its_mark():
    text = "Pay " + marked("30 by 2. März] now. Dogs are allowed. ", STRUCK_OUT) + "45 euros."
    assert [text[start:end] for start, end in sentence_spans(text)] == [
        "Pay [struck out: 30 by 2.]",
        "[struck out: März) now.]",
        "[struck out: Dogs are allowed.]",
        "45 euros.",
    ]
    dated = marked("It comes on Friday.", f"{EARLIER}, 2. März 2026")
    assert list(sentence_spans(dated)) == [(0, len(dated))]


def test_no_chunk_ends_inside_a_mark():
    block = text_block(Kind.PARAGRAPH, marked("the pump, the valve and the hose " * 200, STRUCK_OUT))
    pieces = chunk([block], ChunkSize()).pieces
    assert len(pieces) > 3
    assert not any(CAVEAT.sub("", piece.text).strip() for piece in pieces)


@pytest.mark.parametrize(
    ("sentence", "gap"),
    [
        ("พนักงานทุกคนมีสิทธิลาพักร้อนได้ปีละ 12 วัน โดยต้องแจ้งหัวหน้างานล่วงหน้าอย่างน้อยหนึ่งสัปดาห์", " "),
        ("បុគ្គលិកទាំងអស់មានសិទ្ធិឈប់សម្រាកដប់ពីរថ្ងៃក្នុងមួយឆ្នាំ។", ""),
        ("员工每年可以休假十二天，", ""),
    ],
)
def test_chunks_in_scripts_without_spaces_are_full_and_end_with_a_sentence(sentence, gap):
    pieces = chunk([text_block(Kind.PARAGRAPH, gap.join([sentence] * 120))], ChunkSize()).pieces
    assert all(len(piece.text) > 450 for piece in pieces[:-1])
    assert {piece.text.replace(sentence, "").strip() for piece in pieces} == {""}
