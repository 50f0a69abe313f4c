"""EverwhenRetriever in LlamaIndex's query engines."""

from datetime import date

import pytest
from llama_index.core import Document, SimpleDirectoryReader
from llama_index.core.query_engine import CitationQueryEngine, RetrieverQueryEngine
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.core.schema import MetadataMode

from everwhen import InvalidArgumentError
from everwhen_llamaindex import EverwhenRetriever
from tests.llamaindex_adapter.scripted import Script

FACT, QUESTION = "My locker is by the kumquat", "Where is my locker?"
ENGINES = {
    "plain": lambda retriever, **options: RetrieverQueryEngine.from_args(retriever, **options),
    "citing": lambda retriever, **options: CitationQueryEngine.from_args(
        None, retriever=retriever, **options
    ),
}


@pytest.fixture
def told(alice):
    return alice.add(FACT, session="chat-77", at="2025-03-01", metadata={"trace": "t-9"})


def texts(retriever, query=QUESTION):
    return [node.text for node in retriever.retrieve(query)]


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("kind", ENGINES)
async def test_a_query_engine_answers_with_citations(alice, told, kind, streaming):
    script = Script()
    engine = ENGINES[kind](EverwhenRetriever(memory=alice), llm=script.llm, streaming=streaming)

    first, second = engine.query(QUESTION), await engine.aquery(QUESTION)

    assert str(first) == str(await second.get_response() if streaming else second) == "Noted."
    assert FACT in script.prompt and told.citation in script.prompt
    assert alice.get(second.source_nodes[0].metadata["citation"]) == told


@pytest.mark.parametrize("kind", ENGINES)
def test_an_empty_memory_still_reaches_the_model(alice, kind):
    engine = ENGINES[kind](EverwhenRetriever(alice), llm=Script("I don't know.").llm)

    assert str(engine.query(QUESTION)) == "I don't know."


def test_the_placeholder_can_be_turned_off(alice):
    assert texts(EverwhenRetriever(alice, placeholder=None)) == []


def test_the_llm_sees_only_useful_metadata(alice, told):
    [found] = EverwhenRetriever(alice).retrieve(QUESTION)

    shown = found.node.get_metadata_str(MetadataMode.LLM).splitlines()
    assert shown == [f"citation: {told.citation}", "date: 2025-03-01", "said_by: user"]
    assert (found.metadata["session"], found.metadata["trace"]) == ("chat-77", "t-9")


def test_a_memory_that_looks_like_a_template_stays_text(alice):
    alice.add("My locker says {name} {query_str} {{ 7 * 7 }}")
    script = Script()

    RetrieverQueryEngine.from_args(EverwhenRetriever(alice), llm=script.llm).query(QUESTION)

    assert "{name} {query_str} {{ 7 * 7 }}" in script.prompt


@pytest.mark.parametrize("mode", ["simple", "reciprocal_rerank", "relative_score"])
async def test_fusion_merges_the_same_memory_across_queries(memory, alice, told, mode):
    memory.scoped("ben").add("The locker room shuts at nine")
    retrievers = [EverwhenRetriever(memory.scoped(name)) for name in ("alice", "ben")]
    # The mock completes a prompt with the prompt, which makes it the second query.
    fusion = QueryFusionRetriever(
        retrievers, Script().llm, "kumquat locker", mode, similarity_top_k=5, num_queries=2
    )

    found = await fusion.aretrieve(QUESTION)

    assert sorted(node.text for node in found) == [FACT, "The locker room shuts at nine"]


def test_recall_is_narrowed_and_widened_as_asked(memory, alice, told):
    alice.add("Your locker is now by the fig", role="assistant", at="2025-06-01")
    memory.scoped("handbook").add("Each locker has a key")

    assert len(texts(EverwhenRetriever(alice))) == 2
    assert len(texts(EverwhenRetriever(alice, k=1))) == 1
    assert len(texts(EverwhenRetriever(alice, also_read=["handbook"]))) == 3
    assert texts(EverwhenRetriever(alice, where={"role": "user"})) == [FACT]
    assert texts(EverwhenRetriever(alice, as_of="2025-04-01")) == [FACT]
    assert texts(EverwhenRetriever(alice, known_at="2001-01-01", placeholder=None)) == []


def test_a_folder_loaded_again_replaces_only_what_changed(alice, tmp_path):
    rules = tmp_path / "rules.txt"
    retriever = EverwhenRetriever(alice)
    for day in ("Friday", "Friday", "Monday"):
        rules.write_text(f"Each locker is emptied on {day}.", encoding="utf-8")
        retriever.add_documents(SimpleDirectoryReader(input_files=[rules]).load_data())

    assert texts(retriever) == ["Each locker is emptied on Monday."]
    assert [event.source for event in alice.events()] == [str(rules)] * 2


async def test_the_pages_of_one_file_are_one_document(alice):
    pages = [
        Document(text=words, metadata={"file_name": "a.pdf", "page": n, "on": date(2025, 3, 1)})
        for n, words in enumerate(["Lockers are blue.", "", "Keys are brass."])
    ]

    [event] = await EverwhenRetriever(alice).aadd_documents(pages)

    assert event.text == "Lockers are blue.\n\nKeys are brass."
    assert event.metadata == {"file_name": "a.pdf", "on": "2025-03-01"}
    assert alice.forget_document("a.pdf") == 1


def test_two_chunks_of_one_document_are_two_nodes(alice):
    sections = [f"# Floor {n}\n\n" + f"Every locker on floor {n} is blue. " * 40 for n in (1, 2)]
    retriever = EverwhenRetriever(alice)

    retriever.add_documents([Document(text="\n\n".join(sections), id_="floors")])

    found = retriever.retrieve("locker floor")
    assert len(found) > 1
    assert {node.metadata["source"] for node in found} == {"floors"}


@pytest.mark.parametrize("bad", [Document(text="a"), [Document(text="a"), "b"]])
def test_something_else_than_a_list_of_documents_writes_nothing(alice, bad):
    with pytest.raises(InvalidArgumentError, match="Document"):
        EverwhenRetriever(alice).add_documents(bad)

    assert alice.events() == []


@pytest.mark.parametrize("bad", [{"memory": None}, {"k": 0}, {"also_read": "handbook"}])
def test_a_bad_argument_is_named(alice, bad):
    with pytest.raises(InvalidArgumentError, match=next(iter(bad))):
        EverwhenRetriever(**{"memory": alice} | bad)


def paged(*pages):
    return [
        Document(text=words, metadata={"file_name": "a.pdf", "page_label": label})
        for label, words in pages
    ]


@pytest.mark.parametrize(
    "padding", ["", "\n\nThe floor is swept daily." * 60], ids=["short", "long"]
)
def test_a_node_names_its_page_and_cites_that_pages_lines(alice, padding):
    secret = (
        "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkq\n" * 3 + "-----END PRIVATE KEY-----"
    )
    pages = paged(
        ("iv", f"Lockers are blue.\n{secret}{padding}\n"), ("1", " "), ("2", "Keys are brass.")
    )
    [event] = EverwhenRetriever(alice).add_documents(pages)

    [keys] = EverwhenRetriever(alice, k=1).retrieve("brass keys")
    [lockers] = EverwhenRetriever(alice, k=1).retrieve("blue lockers")

    last = event.text.count("\n") + 1
    assert (keys.text, keys.metadata["citation"]) == ("Keys are brass.", f"a.pdf:{last}-{last}")
    assert (lockers.metadata["page_label"], keys.metadata["page_label"]) == ("iv", "2")
    assert "page_label: 2" in keys.node.get_metadata_str(MetadataMode.LLM)
    assert alice.get(keys.metadata["citation"]) == alice.get(keys.node_id) == event


def test_a_chunk_that_crosses_pages_is_a_node_for_each(alice):
    retriever = EverwhenRetriever(alice)
    retriever.add_documents(paged(("1", "Lockers are blue."), ("2", "Keys are brass.")))

    found = retriever.retrieve("keys")

    assert [node.metadata["page_label"] for node in found] == ["2", "1"]


def test_a_single_page_keeps_its_label(alice):
    retriever = EverwhenRetriever(alice)
    retriever.add_documents(paged(("7", "Keys are brass.")))

    assert retriever.retrieve("keys")[0].metadata["page_label"] == "7"


def test_a_nodes_date_is_the_local_one(alice):
    alice.add(FACT, at="2026-03-03T05:00Z")

    [found] = EverwhenRetriever(alice, timezone="America/Los_Angeles").retrieve(QUESTION)

    assert found.metadata["date"] == "2026-03-02"
