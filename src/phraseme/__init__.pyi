# The public names. Type checkers read this stub, and `__init__.py` imports from it on first use.
import pathlib

from .annotation.annotation import Annotation as Annotation
from .annotation.annotator import Annotator as Annotator
from .api.alignment import align as align
from .api.annotating import annotate as annotate
from .api.annotator_training import train_annotator as train_annotator
from .api.checking import check as check
from .api.conversion import convert as convert
from .api.conversion import load as load
from .api.discovery import discover as discover
from .api.discovery import explain as explain
from .api.evaluation import evaluate as evaluate
from .api.human_evaluation import draw_study as draw_study
from .api.human_evaluation import read_study_sheet as read_study_sheet
from .api.human_evaluation import report_study as report_study
from .api.human_evaluation import serve_study as serve_study
from .api.human_evaluation import write_study_sheet as write_study_sheet
from .api.indexing import index as index
from .api.language_training import train_language as train_language
from .api.reviewing import review as review
from .api.searching import search as search
from .api.sketching import sketch as sketch
from .api.tagger_training import train_tagger as train_tagger
from .api.tagging import tag as tag
from .api.training import train_network as train_network
from .api.training import train_ranker as train_ranker
from .api.training import train_rules as train_rules
from .checking.report import CheckReport as CheckReport
from .collocations.word_sketch import WordSketch as WordSketch
from .corpus.corpus import Corpus as Corpus
from .errors import PhrasemeError as PhrasemeError
from .evaluation.annotations import AnnotationEvaluation as AnnotationEvaluation
from .evaluation.lexicons import Evaluation as Evaluation
from .human_evaluation.report import StudyReport as StudyReport
from .integrations.gensim.phrases import ENGLISH_CONNECTOR_WORDS as ENGLISH_CONNECTOR_WORDS
from .integrations.gensim.phrases import FrozenPhrases as FrozenPhrases
from .integrations.gensim.phrases import Phraser as Phraser
from .integrations.gensim.phrases import Phrases as Phrases
from .integrations.sklearn import PhraseJoiner as PhraseJoiner
from .lexicon.concordance import Concordance as Concordance
from .lexicon.lexicon import Lexicon as Lexicon
from .methods.ranker.linear_reranker import Ranker as Ranker
from .methods.tsvetkov_wintner.classifier import Network as Network
from .methods.zilio.rules import Rules as Rules
from .parallel.alignment import Alignment as Alignment
from .parallel.sentences.alignment import SentenceAlignment as SentenceAlignment
from .pipeline.explanation import Explanation as Explanation
from .version import __version__ as __version__

DEMO: pathlib.Path
