"""Every word that the release took as a value, cut to every length."""
import functools

from release.case import Case
from release.flag_cases import BRANCHES, QUIPPER, TINY
from release.programs import RELEASED, execute

KEYS = ("overhead_children overhead overhead_sys overhead_us overhead_guest_sys overhead_guest_us sample period dso "
        "symbol symoff symbol_size inline srcline srcfile addr comm pid tgid tid cpu parent time unwind trace")
BRANCH_KEYS = "dso_from dso_to symbol_from symbol_to srcline_from srcline_to addr_from addr_to mispredict cycles"
FIELDS = ("comm pid tid cpu misc time period event trace addr weight data_src ip sym symoff dso "
          "dsoff srcline srccode iregs uregs brstack brstacksym brstackoff phys_addr data_page_size code_page_size "
          "unwind")
OTHER_TINY = "i686/tiny-dwarf/perf.data"

# For each vocabulary: a recording, a line with a place for one word, and the words.
VOCABULARIES = {
    "sort keys": (TINY, "report -g none --sort {}", f"{KEYS} SYM Dso"),
    "columns": (TINY, "report -g none --fields {}", KEYS),
    "sort keys of branches": (BRANCHES, "report --sort {}", BRANCH_KEYS),
    "sort keys of diff": (TINY, f"diff {OTHER_TINY} --sort {{}}", "dso symbol symoff srcline srcfile comm pid cpu"),
    "call graphs": (TINY, "report --call-graph {}",
                    "graph flat fractal folded none caller callee function address srcline percent period count"),
    "fields": ("specimens/every_field", "script --fields period,{}", FIELDS),
    "fields of loads": (f"{QUIPPER}.weight_struct", "script --fields {}", "ins_lat retire_lat"),
    "event types": (TINY, "script -F {}:tid", "hw sw trace raw break"),
    "formats": (TINY, "export --format {}", "folded svg pprof firefox speedscope jsonl html"),
    "weights": (TINY, "export --format folded --weight {}", "period samples"),
    "percentages": (TINY, "report -S leaf --percentage {}", "absolute relative"),
    "colours": (TINY, "report --stdio-color {}", "always never auto"),
    "units of time": (TINY, "report -g none -s time --time-quantum 50{}", "s ms us ns"),
    "percent types": (TINY, "annotate middle --percent-type {}", "local-period local-hits global-period global-hits"),
    "methods of diff": (TINY, f"diff {OTHER_TINY} --compute {{}}", "delta delta-abs ratio wdiff:1,2"),
    "commands": ("", f"{{}} -i {TINY}/perf.data", "script report doctor evlist buildid-list"),
}


def prefixes(word):
    return [word[:length] for length in range(1, len(word) + 1)]


@functools.cache
def accepted_cases(vocabulary):
    """Those of the whole words, and of the abbreviations that the release turns out to take."""
    recording, line, text = VOCABULARIES[vocabulary]
    words = text.split()
    cases = {short: Case(recording, line.format(short)) for word in words for short in prefixes(word)}
    return [case for short, case in cases.items()
            if short in words or execute(RELEASED, *case.words, input=case.input).returncode == 0]
