"""The retriever, under LangChain's standard suite and in a chain."""

import json

import pytest
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_tests.integration_tests import RetrieversIntegrationTests

from everwhen_langchain import EverwhenRetriever
from tests.langchain_adapter.scripted import ScriptedModel


@pytest.fixture
def hives(memory):
    for year, place in enumerate(["orchard", "meadow", "roof", "garden"], start=2020):
        memory.add(f"The bees swarmed on the {place}", at=f"{year}-05-01", session=place)
    return memory


class TestStandardSuite(RetrieversIntegrationTests):
    @pytest.fixture(autouse=True)
    def _seed(self, hives):
        self.memory = hives

    @property
    def retriever_constructor(self):
        return EverwhenRetriever

    @property
    def retriever_constructor_params(self):
        return {"memory": self.memory}

    @property
    def retriever_query_example(self):
        return "bees"


async def test_async_calls_take_options_too(hives):
    retriever = EverwhenRetriever(memory=hives)

    assert len(await retriever.ainvoke("bees", k=1, verbose=False)) == 1
    assert len(await retriever.ainvoke("bees")) == 4


def test_a_document_has_a_citation_that_resolves_and_the_caller_s_metadata(memory):
    event = memory.add("I keep bees", session="t1", metadata={"channel": "web", "citation": "x"})
    [document] = EverwhenRetriever(memory=memory).invoke("bees")

    assert document.id and document.page_content == "I keep bees"
    assert memory.get(document.metadata["citation"]) == event
    assert {"channel": "web", "session": "t1", "role": "user"}.items() <= document.metadata.items()
    assert json.loads(json.dumps(document.metadata)) == document.metadata


def test_filters_and_dates_are_set_on_the_retriever_or_for_one_call(hives):
    def sessions(documents):
        return {document.metadata["session"] for document in documents}

    early = EverwhenRetriever(memory=hives, as_of="2021-12-31")
    assert sessions(early.invoke("bees")) == {"orchard", "meadow"}
    assert sessions(early.invoke("bees", as_of=None, where={"session": "roof"})) == {"roof"}


def test_it_reads_its_own_scope_and_the_shared_ones_it_is_given(memory):
    for scope in ("ana", "ben", "handbook"):
        memory.scoped(scope).add(f"Bees, says {scope}")
    retriever = EverwhenRetriever(memory=memory.scoped("ana"), also_read=["handbook"])

    assert {doc.metadata["scope"] for doc in retriever.invoke("bees")} == {"ana", "handbook"}


def test_in_a_chain_the_model_is_called_on_an_empty_memory_and_braces_stay_text(memory):
    model = ScriptedModel()
    prompt = ChatPromptTemplate([("system", "{documents}"), ("user", "{question}")])
    inputs = {"documents": EverwhenRetriever(memory=memory), "question": RunnablePassthrough()}
    chain = inputs | prompt | model
    assert chain.invoke("bees").text == "Noted."

    memory.add("My bees are called {name}")
    chain.invoke("bees")
    assert "{name}" in model.system()


@pytest.mark.parametrize("bad", [{"k": 0}, {"asof": "2020-01-01"}, {"also_read": "handbook"}])
def test_a_bad_field_is_refused_by_name(memory, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        EverwhenRetriever(memory=memory, **bad)
