"""A LlamaIndex query engine that cites a handbook and the user's own words."""

from tempfile import TemporaryDirectory

from llama_index.core import Document
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import CitationQueryEngine

from everwhen import Memory
from everwhen_llamaindex import EverwhenRetriever

llm = MockLLM(max_tokens=3)  # Change this line for a real model.

HANDBOOK = """# Travel

Trains are paid in full. Flights need a manager's approval.
"""

with TemporaryDirectory() as folder, Memory(folder) as memory:
    handbook = EverwhenRetriever(memory.scoped("handbook"))
    handbook.add_documents([Document(text=HANDBOOK, metadata={"source": "handbook.md"})])
    alice = memory.scoped("alice")
    alice.add("I booked a train to Madrid for the trade fair", at="2026-03-02")
    memory.flush()

    retriever = EverwhenRetriever(alice, k=2, also_read=["handbook"])
    engine = CitationQueryEngine.from_args(index=None, retriever=retriever, llm=llm)
    response = engine.query("Is my train to Madrid paid for?")

    print("Answer:", response)
    for node in response.source_nodes:
        origin = node.metadata.get("source") or node.metadata["said_by"]
        print(f"{node.text.strip()}\n  from {origin}, cited as {node.metadata['citation']}")
