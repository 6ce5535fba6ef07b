"""The spaCy component, found through its entry point."""

import spacy


def test_saved_pipeline_needs_no_lexicon_file(tmp_path):
    (lexicon_path := tmp_path / "terms.txt").write_text("red tape\ngive up\n")
    nlp, text = spacy.blank("en"), "They gave it up, with all the red tape."
    nlp.add_pipe("phraseme", config={"lexicon": str(lexicon_path)})
    nlp.to_disk(tmp_path / "pipeline")
    data = nlp.to_bytes()
    lexicon_path.unlink()
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(data)
    for pipeline in nlp, spacy.load(tmp_path / "pipeline"), from_bytes:
        for doc in pipeline(text), *pipeline.pipe([text]):
            spans = doc.spans["phraseme"]
            assert [(span.text, span.id_, span.label_) for span in spans] == [
                ("gave it up", "give up", "verb-particle"),
                ("red tape", "red tape", "compound"),
            ]
            assert spans.attrs["tokens"][0] == [1, 3]


def test_default_configuration_uses_the_pipeline_language():
    nlp = spacy.blank("fr")
    nlp.add_pipe("phraseme")
    doc = nlp("Il mange des pommes de terre.")
    assert [span.id_ for span in doc.spans["phraseme"]] == ["pomme de terre"]


def test_batch_of_irregular_documents_has_the_spans_of_their_texts():
    nlp = spacy.blank("en")
    component = nlp.add_pipe("phraseme", config={"lexicon": ["red tape", "give up"]})
    texts = ["", "Café 🙂 red  tape", " ", "She gave it up.\nNo red tape "]
    other_vocabulary_doc = spacy.blank("en")("Zebras give up")
    docs = list(component.pipe([*map(nlp.make_doc, texts), other_vocabulary_doc]))
    words = [
        [
            [doc[index].text for index in indexes]
            for indexes in doc.spans["phraseme"].attrs["tokens"]
        ]
        for doc in docs
    ]
    assert words == [[], [["red", "tape"]], [], [["gave", "up"], ["red", "tape"]], [["give", "up"]]]
    assert not nlp("").spans["phraseme"]
