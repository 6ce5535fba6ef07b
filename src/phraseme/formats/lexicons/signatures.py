"""The texts that mark a lexicon file as phraseme's, shared by its writer and the registry."""

TBX_SOURCE_DESCRIPTION = "Multiword expressions found by phraseme"
TEI_TITLE = "Multiword expressions"
ARFF_RELATION_LINE = "@relation phraseme"
# An id, the two lemmas, the pair's count, each word's count, and the corpus size.
UCS_FIELDS = ["id", "l1", "l2", "f", "f1", "f2", "N"]

# Regular expressions. The groups of the first are the source and target languages.
OMEGAT_SIGNATURE = r"\A# Glossary from phraseme \((\S+), (\S+)\)"
REPORT_SIGNATURE = r'<link rel="icon" href="data:,">\s*<title>[^<]*ultiword expressions</title>'
