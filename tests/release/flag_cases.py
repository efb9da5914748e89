"""Every flag of the release, on a recording where it makes a difference."""
from release.case import Case

TINY, MIX, WIDE, GROUP = "x86_64/tiny-dwarf", "x86_64/mix-fp", "x86_64/system-wide", "x86_64/group"
QUIPPER = "public/quipper/perf.data"
BRANCHES = f"{QUIPPER}.branch-4.14"
TINY_PROGRAM = "x86_64/symfs/opt/demo/tiny"

# How each command that looks at samples is run, when it is given a flag that they all share.
VIEWS = ["script", "report --stdio", "annotate --stdio --show-nr-samples --objdump objdump",
         "diff s390x/system-wide/perf.data", "export --format folded", "doctor --json"]
SHARED = [
    # The filters narrow each other, but each leaves out samples that the others keep.
    (WIDE, "--comms mix,worker-a --cpu 1 --dsos mix,child,libdemo.so"),
    (WIDE, "--pid 252 --symbols fib,hash_block,spin,child_work --time 253.6,253.85"),
    (WIDE, "--tid 252,256 --time 10%-60% --jobs 3 --force --timing"),
    (GROUP, "--stitch --dsos mix"),
    (MIX, "--max-stack 2 --no-demangle --dsos mix"),
    (MIX, "--verbose --dsos mix"),
    (TINY, "--addr2line addr2line"),
]

LINES = {
    TINY: [
        "script --no-inline", "script --hide-call-graph", "script -F +srcline --full-source-path",
        "script -F +srccode", "script --ns", "script --reltime", "script --deltatime", "script --header-only",
        "script --header --show-info", "script --show-task-events", "script --show-mmap-events",
        "script --fields comm,pid,tid,misc,time,period,event,ip,sym,symoff,dso,dsoff,uregs,unwind",
        "script -F -period,-dso,+pid",

        "report", "report leaf", "report --no-tui --no-inline", "report --sort srcline --full-source-path",
        "report --header", "report --header-only --show-info", "report --stdio-color always",
        "report --fields overhead,overhead_children,sample,period,sym", "report --no-children",
        "report --call-graph fractal,5,callee,address,count", "report -g folded,0,2,period", "report -g flat,srcline",
        "report --inverted --no-children", "report --hierarchy", "report --parent middle",
        "report --parent middle --exclude-other", "report --symbol-filter lea", "report --percent-limit 20",
        "report -S leaf --percentage relative", "report -s time --time-quantum 50ms --ns",
        "report --show-nr-samples --show-total-period", "report --field-separator ,", "report --column-widths 9,9,3",
        "report --quiet", "report -s inline,srcfile,symoff,symbol_size,unwind -g none",

        "annotate", "annotate leaf", "annotate --no-tui --symbol middle", "annotate --stdio2 leaf",
        "annotate --by-line --no-inline", "annotate --stdio-color always leaf", "annotate --print-line --full-paths",
        "annotate --show-total-period leaf", "annotate --percent-limit 5 --quiet",
        "annotate --percent-type global-hits", "annotate --no-source --asm-raw leaf",
        "annotate --disassembler-style intel leaf",

        "export --format folded --no-inline", "export --format folded --weight samples --reverse --mark-kinds",
        "export --format svg --reverse --output -", "export --format svg --weight samples",
        "export --format svg --baseline s390x/tiny-dwarf/perf.data --baseline-symfs s390x/symfs",
        "export --format firefox --weight period", "export --format speedscope --weight samples",
        "export --format jsonl --no-inline", "export --format pprof --no-inline",
    ],
    MIX: [
        "report --show-cpu-utilization", "report --hide-unresolved", "report --stats",
        "report --tasks", "report -s comm,pid,tgid,tid,dso -g none",
        *(f"diff x86_64/mix-dwarf/perf.data {flags}" for flags in [
            "--sort comm,dso", "--compute ratio --period", "--compute wdiff:1,2 --order 0", "--compute delta --quiet",
            "--baseline-only --field-separator ,", "--stdio-color always", "-d mix --percentage relative",
            "--no-inline -s srcline -d mix", "s390x/mix-fp/perf.data --order 2"]),
    ],
    WIDE: ["script -F sw:comm,cpu -F trace:time,trace", "report -s cpu,trace -g none",
           "export --format folded --event sched:sched_switch", "evlist", "evlist --freq", "evlist --verbose --force",
           "evlist --trace-fields", "buildid-list --verbose --force"],
    GROUP: ["report --no-group -g none", "report --group --group-sort-idx 1 -g none", "annotate --no-group -d mix",
            "evlist --group"],
    BRANCHES: ["script -F brstack", "script -F brstacksym", "script -F brstackoff", "report --branch-stack",
               "report --no-branch-stack"],
    f"{QUIPPER}.ctx_switch_namespaces-4.14": ["script --show-switch-events"],
    f"{QUIPPER}.weight_struct": ["script -F addr,weight,data_src,ins_lat,retire_lat"],
    "public/linuxtracepoints/perf.data": ["script -F tod"],
    "specimens/every_field": ["script -F iregs,phys_addr,data_page_size,code_page_size", "script --show-lost-events"],
    "": [
        *(f"addr2line --exe {TINY_PROGRAM} {flags} 400229 400280 0" for flags in [
            "", "--addresses", "--functions", "--inlines", "--pretty-print -fi", "--basenames",
            "--symfs x86_64/symfs"]),
        "addr2line -e x86_64/symfs/opt/demo/mix --section .text -f --demangle 800 1000 1400 1800 1c00",
        *(f"annotate -i {TINY}/perf.data --symfs x86_64/symfs/opt/demo {flags} leaf" for flags in [
            "--prefix x86_64/symfs", "--prefix x86_64/symfs/src --prefix-strip 1"]),
    ],
}

FLAG_CASES = [
    *(Case(recording, f"{view} {flags}") for view in VIEWS for recording, flags in SHARED),
    *(Case(recording, line) for recording, lines in LINES.items() for line in lines),
]

# The flags that no case above can show. test_options.py checks their names, letters and forms.
NOT_IN_CASES = {
    "Every case opens its recording with them": "--input --symfs --kallsyms --vdso",
    "test_stores.py compares them": "archive buildid-cache --buildid-dir --vmlinux",
    "They shape what only people read: the help, the listings of the browser, and a page's title and listings": (
        "--help report:--percent-type report:--source report:--asm-raw report:--objdump report:--disassembler-style "
        "report:--prefix report:--prefix-strip export:--title export:--source export:--objdump "
        "export:--disassembler-style export:--prefix export:--prefix-strip"),
    "Its answer is the running kernel's, which may have none": "buildid-list:--kernel",
}
