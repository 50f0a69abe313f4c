"""An embedder with limits, outages, delays or noise costs no text its vector, and no recall.

The service is a server on loopback, called through OpenAI's own client.
"""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from everwhen import EmbedderError, Memory
from everwhen.index.embedding import batching, deadline
from tests.doubles import WordEmbedder
from tests.guarantees.inspection import texts, turns
from tests.guarantees.processes import PATIENCE, wait_until

CAR = "the car is parked outside"
CHINESE = "鬱鬱蔥蔥的籬笆"


class Service:
    """`rule` is shown each call's texts, and may answer with an HTTP status instead."""

    name = "hosted"

    def __init__(self):
        self.rule = lambda texts: None
        self.retry_after = None
        self.calls, self.served = [], []

    def answer(self, texts):
        self.calls.append(texts)
        if status := self.rule(texts):
            return status, {"error": {"message": "No."}}
        self.served += texts
        return 200, {"data": [{"embedding": vector} for vector in WordEmbedder().embed(texts)]}

    def embed(self, texts):
        reply = self.client.embeddings.create(model="m", input=texts, encoding_format="float")
        return [item.embedding for item in reply.data]

    def entries(self):
        return sorted(text for text in self.served if text.startswith("entry"))


@pytest.fixture
def service():
    openai, hosted = pytest.importorskip("openai"), Service()

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, reply = hosted.answer(request["input"])
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            if hosted.retry_after:
                self.send_header("Retry-After", str(hosted.retry_after))
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with openai.OpenAI(base_url=url, api_key="none", max_retries=0) as hosted.client:
            yield hosted
        server.shutdown()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses that were asked for. None is made."""
    asked = []
    monkeypatch.setattr(batching.Batcher, "_sleep", lambda _, seconds: asked.append(seconds))
    return asked


def entries(count):
    return sorted(f"entry {number}" for number in range(count))


def tokens(text):
    """As many as a tokenizer on bytes can make of rare characters, and few for English."""
    return sum(0.25 if letter.isascii() else len(letter.encode()) for letter in text)


def flush_until_done(memory):
    def is_done():
        try:
            memory.flush()
        except EmbedderError:
            return False
        return True

    wait_until(is_done)


def test_dense_chinese_stays_within_openais_limits_from_the_first_call(folder, service):
    def is_over(texts):
        return max(map(tokens, texts)) > 8192 or sum(map(tokens, texts)) > 300_000

    service.rule = lambda texts: 400 if is_over(texts) else None
    with Memory(folder, embedder=service) as memory:
        memory.add_messages(turns(*(f"{number} {CHINESE * 900}" for number in range(50))))
        memory.flush()

        assert memory.stats().vectors == 50
    assert not any(map(is_over, service.calls))


def test_under_a_small_token_limit_long_texts_are_cut_and_still_sent_together(folder, service):
    service.rule = lambda texts: 413 if max(map(tokens, texts)) > 512 else None
    with Memory(folder, embedder=service) as memory:
        memory.add_messages(turns(*(f"{number} {CHINESE * 40}" for number in range(100)), CAR))
        memory.flush()

        assert memory.stats().vectors == 101
        assert len(service.calls) < 50
        assert memory.recall(f"automobile {'龘' * 400}")[0].text == CAR


@pytest.mark.parametrize("status", [400, 413, 500])
def test_a_cap_of_32_texts_is_found_and_batches_go_on(folder, service, status):
    service.rule = lambda texts: status if len(texts) > 32 else None
    with Memory(folder, embedder=service) as memory:
        memory.add_messages(turns(*entries(400)))
        memory.flush()

    assert service.entries() == entries(400)
    assert len(service.calls) < 36


def test_batches_grow_again_once_a_cap_is_lifted(folder, service):
    service.rule = lambda texts: 413 if len(texts) > 2 else None
    with Memory(folder, embedder=service) as memory:
        memory.add_messages(turns(*entries(8)))
        memory.flush()
        service.rule = lambda texts: None
        memory.add_messages(turns(*entries(300)))
        memory.flush()

    assert max(map(len, service.calls)) > 8


def test_a_429_is_waited_out_for_as_long_as_the_service_asks(folder, service, pauses):
    statuses = itertools.cycle([429, 429, None])
    service.rule, service.retry_after = lambda texts: next(statuses), 7
    with Memory(folder, embedder=service) as memory:
        memory.add_messages(turns(*entries(96)))
        memory.flush()

    assert service.entries() == entries(96)
    assert max(map(len, service.calls)) == 96 == len(service.calls[-1])
    assert set(pauses) == {7}


def test_a_batch_that_is_over_a_minutes_allowance_is_split(folder, service):
    service.rule = lambda texts: 429 if len(texts) > 30 else None
    with Memory(folder, embedder=service) as memory:
        memory.add_messages(turns(*entries(96)))
        memory.flush()

    assert service.entries() == entries(96)


def test_a_text_that_meets_only_429s_is_never_given_up(folder, service):
    service.rule = lambda texts: 429 if CAR in texts else None
    with Memory(folder, embedder=service) as memory:
        memory.add(CAR)
        for _ in range(4):
            with pytest.raises(EmbedderError, match="429"):
                memory.flush()

        service.rule = lambda texts: None
        memory.flush()
        assert texts(memory.recall("automobile")) == [CAR]


@pytest.mark.parametrize("rhythm", ["x.", "x..", "xx.", "xxx...", "x.x..xx...."])
def test_a_service_that_fails_on_and_off_leaves_no_text_out(folder, service, rhythm):
    beats = itertools.cycle(rhythm)
    service.rule = lambda texts: 503 if next(beats) == "x" else None
    with Memory(folder, embedder=service) as memory:
        for entry in entries(8):
            memory.add(entry)
            flush_until_done(memory)

    assert service.entries() == entries(8)


@pytest.mark.parametrize("status", [401, 503])
def test_an_outage_in_a_long_document_costs_nothing_twice(folder, service, status):
    service.rule = lambda texts: status if len(service.served) > 90 else None
    parts = (f"# Part {number}\n\n" + f"Rule {number} applies. " * 40 for number in range(150))
    with Memory(folder, embedder=service) as memory:
        memory.add_document("\n\n".join(parts), source="rules.md")
        with pytest.raises(EmbedderError, match=str(status)):
            memory.flush()

        service.rule = lambda texts: None
        memory.flush()

        chunks = [text for text in service.served if "Rule" in text]
        assert len(chunks) == len(set(chunks)) == memory.stats().vectors >= 150


def test_one_refused_text_costs_the_others_neither_vectors_nor_batches(folder, service, caplog):
    service.rule = lambda texts: 400 if "poison" in texts else None
    with Memory(folder, embedder=service) as memory:
        memory.add_messages(turns("poison", *entries(255)))
        memory.flush()

        assert texts(memory.recall("poison"))[0] == "poison"
    assert service.entries() == entries(255)
    assert len(service.calls) < 36
    assert caplog.text.count("left to the word index") == 1


@pytest.mark.parametrize("words", ["HTTP 429", "Rate limit reached", "ThrottlingException"])
def test_a_rate_limit_is_known_by_its_words_when_a_wrapper_drops_the_status(folder, words):
    failures = iter(range(6))

    def embed(texts):
        if CAR in texts and next(failures, None) is not None:
            raise RuntimeError(words)
        return WordEmbedder().embed(texts)

    with Memory(folder, embedder=embed) as memory:
        memory.add(CAR)
        memory.flush()

        assert texts(memory.recall("automobile")) == [CAR]


class Stuck(WordEmbedder):
    def __init__(self):
        super().__init__()
        self.released = threading.Event()
        self.asked = []

    def embed(self, texts):
        self.asked += texts
        assert self.released.wait(PATIENCE)
        return super().embed(texts)


@pytest.fixture
def stuck(monkeypatch):
    monkeypatch.setattr(deadline, "_SECONDS_TO_ANSWER", 0.2)
    monkeypatch.setattr(deadline, "_SECONDS_TO_GIVE_UP", PATIENCE)
    embedder = Stuck()
    yield embedder
    embedder.released.set()


def test_recall_goes_on_by_words_while_the_service_hangs_and_by_meaning_after(folder, stuck):
    with Memory(folder, embedder=stuck) as memory:
        memory.add(CAR)
        for _ in range(5):
            assert texts(memory.recall("parked")) == [CAR]
        assert CAR in memory.context("Where is the car parked?").text
        assert stuck.asked.count("parked") == 1 and not stuck.seen

        stuck.released.set()
        memory.flush()
        wait_until(lambda: texts(memory.recall("automobile")) == [CAR])


def test_counting_forgetting_and_closing_do_not_wait_for_a_service_that_hangs(folder, stuck):
    with Memory(folder, embedder=stuck) as memory:
        event = memory.add(CAR)
        assert memory.stats().pending == 1
        assert memory.forget(event.id) == 1
        wait_until(lambda: len(stuck.asked) >= 3)  # Each worker has met the embedder.

    assert not stuck.seen


def model(seen, noise=0.0, shift=0.0):
    """A nameless embedder. `noise` differs from call to call, and `shift` makes another model."""
    random = np.random.default_rng(len(seen))

    def embed(texts):
        seen.extend(texts)
        vectors = np.array(WordEmbedder().embed(texts))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors + (random.normal(0, noise, vectors.shape) + shift) / 8

    return embed


@pytest.mark.parametrize("noise", [0.03, 0.08, 0.2])
def test_a_noisy_service_is_recognised_at_each_open(folder, noise):
    seen = []
    for _ in range(4):
        with Memory(folder, embedder=model(seen, noise)) as memory:
            memory.add(CAR, key="once")
            memory.flush()

    assert seen.count(CAR) == 1


def test_a_related_model_is_not_taken_for_noise(folder):
    seen = []
    for shift in (0, 0.3):
        with Memory(folder, embedder=model(seen, shift=shift)) as memory:
            memory.add(CAR, key="once")
            memory.flush()

    assert seen.count(CAR) == 2


def translated(question):
    """Only a query method knows that this word means a car."""
    return WordEmbedder().embed([question.replace("voiture", "car")])[0]


class Own(WordEmbedder):
    def embed_query(self, text):
        return translated(text)


class LikeFastEmbed(WordEmbedder):
    def query_embed(self, query):
        yield np.array(translated(query))


def chromas_kind():
    from chromadb import EmbeddingFunction

    class Function(EmbeddingFunction):
        def __init__(self):
            pass

        def __call__(self, input):
            return WordEmbedder().embed(input)

        def embed_query(self, input):
            return [translated(text) for text in input]

    return Function()


@pytest.mark.parametrize("make", [Own, LikeFastEmbed, chromas_kind])
def test_questions_go_through_the_embedders_own_query_method(folder, make):
    with Memory(folder, embedder=make()) as memory:
        memory.add(CAR)
        memory.flush()

        assert texts(memory.recall("voiture")) == [CAR]


def test_gaining_a_query_method_encodes_nothing_again(folder):
    embedder = WordEmbedder(name=None)
    for _ in range(2):
        with Memory(folder, embedder=embedder) as memory:
            memory.add(CAR, key="once")
            memory.flush()
        embedder.embed_query = lambda text: translated(f"query about {text}")

    assert embedder.seen.count(CAR) == 1
