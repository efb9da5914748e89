from support.program import require_corpus

require_corpus()
