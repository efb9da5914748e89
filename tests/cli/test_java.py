"""Java and Kotlin under ART: its own frames, a method's one name, and ProGuard's and R8's mappings."""
import json
import re

import pytest

from support.binaries import leaves
from support.packs import assert_pack_answers_alike
from support.program import run
from support.simpleperf import GENERATED_CODE, PID, App

DEX = "/data/app/base.apk!/classes.dex"


def stacks(data, *args):
    lines = run("export", "--format", "jsonl", "-i", data, *args).stdout.splitlines()
    return [[frame["function"] for frame in json.loads(line)["frames"]] for line in lines]


def rows(data, keys, *args):
    text = run("report", "-i", data, "-q", "--no-children", "-g", "none", "-t", ";", "-F", f"sample,{keys}",
               *args).stdout
    return sorted([cell.strip() for cell in line.split(";")] for line in text.splitlines() if line)


@pytest.mark.parametrize("recorded, shown", [
    ("a.B.inner interpret invoke a.B.outer", "a.B.inner a.B.outer"),
    ("interpret a.B.outer invoke main", "a.B.outer main"),
    ("main invoke main", "main invoke main"),
    ("invoke a.B.ahead main", "invoke a.B.ahead main"),
    ("main art_jni_trampoline invoke a.B.outer", "main a.B.outer"),
    ("interpret collect art_jni_trampoline invoke a.B.outer", "collect a.B.outer"),
    ("collect art_quick_generic_jni_trampoline a.B.hot", "collect a.B.hot"),
    ("a.B.hot invoke interpreted:a.B.hot a.B.outer", "a.B.hot a.B.outer"),
    ("a.B.hot invoke interpreted:a.B.hot invoke interpreted:a.B.hot", "a.B.hot a.B.hot"),
    ("a.B.outer invoke a.B.outer", "a.B.outer a.B.outer"),
])
def test_frames_of_the_runtime_are_hidden_beside_methods(tmp_path, recorded, shown):
    app, addresses = App(), {}
    for path, names in [("/apex/lib64/libart.so", "interpret invoke collect art_quick_generic_jni_trampoline"),
                        ("/system/boot.oat", "art_jni_trampoline a.B.ahead"), ("/system/bin/app_process64", "main"),
                        (DEX, "a.B.inner a.B.outer interpreted:a.B.hot"), ("perf.data_jit_app_cache:0-9", "a.B.hot")]:
        addresses.update(zip(names.split(), app.add_file(path, *names.replace("interpreted:", "").split())))
    app.stack(*map(addresses.get, recorded.split()))
    data = app.write(tmp_path / "perf.data")
    assert stacks(data) == [recorded.replace("interpreted:", "").split()]
    assert stacks(data, "--no-art-frames") == [shown.split()]
    assert leaves(data, "--no-art-frames")[0] == shown.split()[:1]


@pytest.fixture
def warming_up(tmp_path):
    """One method: once interpreted, five times in three pieces of the JIT's code, and twice compiled ahead."""
    app = App()
    [interpret] = app.add_file("/apex/lib64/libart.so", "interpret")
    work, main = app.add_file(DEX, "a.B.work", "a.B.main")
    [ahead] = app.add_file("/data/app/oat/arm64/base.odex", "int a.B.work(long[], a.C)")
    [first] = app.add_file("perf.data_jit_app_cache:0-99", "a.B.work")
    [second] = app.add_file("perf.data_jit_zygote_cache:0-99", "a.B.work")
    [third] = app.add_file("./TemporaryFile-x7Rq", "int a.B.work(long[], a.C)")
    for address in [first, first, work, second, second, third, ahead, ahead]:
        app.stack(address, interpret, main)
    app.stack(*app.add_file("perf.data_jit_app_cache:99-200", "a.B.later", start=first - 4), interpret, main)
    return app.write(tmp_path / "perf.data")


def test_method_has_one_name_and_the_jit_one_binary(warming_up):
    assert rows(warming_up, "sym") == [["1", "[.] a.B.later"], ["8", "[.] a.B.work"]]
    assert rows(warming_up, "execution") == [["1", "interpreted"], ["2", "aot"], ["6", "jit"]]
    assert rows(warming_up, "dso") == [["1", "classes.dex"], ["2", "base.odex"], ["6", "[JIT app cache]"]]
    assert len(rows(warming_up, "dso,sym")) == 4
    assert rows(warming_up, "dso,sym", "--merge-methods") == [["1", "[JIT app cache]", "[.] a.B.later"],
                                                              ["8", "classes.dex", "[.] a.B.work"]]
    assert leaves(warming_up, "--dsos", "[JIT app cache]", fields="ip,dso") == (["([JIT app cache])"] * 6, "")
    assert stacks(warming_up, "-v")[-2][0] == "int a.B.work(long[], a.C)"


def test_lists_have_the_jit_once(tmp_path, warming_up):
    assert run("buildid-list", "--with-hits", "-i", warming_up).stdout.count("[JIT app cache]") == 1
    app = App()
    for start in 0x70000, 0x80000:
        app.mmap(PID, start, 0x1000, f"perf.data_jit_app_cache:{start}-{start + 99}", protection=GENERATED_CODE)
        app.stack(*app.add_file(f"perf.data_jit_zygote_cache:{start}-{start + 99}", "a.B.work"))
    app.stack(0x70004, 0x80004)
    data = app.write(tmp_path / "unnamed.data")
    assert "affects 1 of 3 samples" in leaves(data)[1]
    problems = [cause["problem"] for cause in json.loads(run("doctor", "--json", "-i", data).stdout)["findings"]]
    assert "[JIT app cache] is missing" in problems and len(set(problems)) == len(problems)


def test_recordings_share_a_method(tmp_path, warming_up):
    app = App()
    app.stack(*app.add_file("perf.data_jit_app_cache:0-99", "a.B.work"))
    app.write(tmp_path / "perf.data.warm")
    both = tmp_path / "perf.data*"
    assert ["9", "[.] a.B.work"] in rows(both, "sym")
    assert ["9", "classes.dex", "[.] a.B.work"] in rows(both, "dso,sym", "--merge-methods")


@pytest.mark.parametrize("format", ["svg", "html", "firefox", "speedscope", "folded"])
def test_views_for_people_hide_the_runtime(warming_up, format):
    def shows_runtime(*flags):
        text = run("export", "--format", format, "-i", warming_up, *flags).stdout
        return re.search(r'[">;]interpret["<;\n]', text) is not None

    assert shows_runtime() == (format == "folded")
    assert shows_runtime("--art-frames") and not shows_runtime("--no-art-frames")


def test_pictures_tell_how_a_method_ran(warming_up):
    svg = run("export", "--format", "svg", "-i", warming_up).stdout
    [(kind, tooltip)] = re.findall(r'<g class="(\w+)[^>]*><title>a\.B\.work\n(.*?)</title>', svg)
    assert kind == "jit" and tooltip.endswith("in classes.dex (12.5% interpreted, 62.5% jit, 25% aot)")
    profile = json.loads(run("export", "--format", "firefox", "-i", warming_up).stdout)
    used = {profile["meta"]["categories"][number]["name"] for number in profile["shared"]["frameTable"]["category"]}
    assert used == {"JIT", "Interpreted", "Compiled ahead"}


def test_pack_lets_its_reader_choose(tmp_path, warming_up):
    (tmp_path / "mapping.txt").write_text("com.Game -> a.B:\n    void tick() -> work\n")
    mapping = ["--proguard-mapping-file", tmp_path / "mapping.txt"]
    assert_pack_answers_alike(tmp_path, ["-i", warming_up], [
        ["script"], ["script", "--no-art-frames", *mapping], ["report", "--stdio", "--sort", "execution,dso,sym"],
        ["export", "--format", "svg", "--title", "t", *mapping]])


MAPPING = """\
# compiler: R8
# {"id":"com.android.tools.r8.mapping","version":"2.2"}
com.shop.Cart -> a.a:
# {"id":"sourceFile","fileName":"Cart.kt"}
    java.util.List items -> a
    1:4:void add(com.shop.Item):20:23 -> a
    5:5:int com.shop.Item.price():7:7 -> a
    5:5:int sum():31 -> a
    5:5:void add(com.shop.Item):24 -> a
    6:9:void add(java.lang.String):40:43 -> a
      # {"id":"com.android.tools.r8.residualsignature","signature":"(La/b;)V"}
    void clear() -> b
    int size(boolean) -> b
    58:58:int access$000() -> c
    58:58:int access$100() -> c
    0:65535:void com.shop.Util.log():33:33 -> d

com.shop.Cart$$ExternalSyntheticLambda0 -> a.b:
# {"id":"com.android.tools.r8.synthesized"}
    1:2:void com.shop.Cart.lambda$pay$0():50:51 -> run
    1:2:void run():0 -> run
      # {"id":"com.android.tools.r8.synthesized"}
    3:3:void run():0:0 -> run
    4:4:void com.shop.Cart.lambda$pay$1():60:60 -> run
    4:4:void run():0 -> run
    1:1:void <init>(int):0:0 -> <init>
      # {"id":"com.android.tools.r8.synthesized"}
com.shop.Größe$Inner -> a.a$a:
    void maß() -> a
"""
RESTORED = {
    "a.a.a": "com.shop.Cart.add",
    "a.a.b": "com.shop.Cart.clear | com.shop.Cart.size",
    "a.a.c": "com.shop.Cart.access$000 | com.shop.Cart.access$100",
    "a.a.d": "com.shop.Util.log",
    "a.a.toString": "com.shop.Cart.toString",
    "a.b.run": "com.shop.Cart.lambda$pay$0 | com.shop.Cart.lambda$pay$1",
    "a.b.<init>": "com.shop.Cart$$ExternalSyntheticLambda0.<init>",
    "a.a$a.a": "com.shop.Größe$Inner.maß",
    "void a.a.a(a.b) [DEDUPED]": "com.shop.Cart.add [DEDUPED]",
    "a.z.a": "a.z.a",
}


@pytest.fixture
def obfuscated(tmp_path):
    app = App()
    for address in app.add_file(DEX, *RESTORED) + app.add_file("/data/app/libgame.so", "a.a.a"):
        app.stack(address)
    return app.write(tmp_path / "perf.data")


def mapping_flags(folder, *texts):
    for number, text in enumerate(texts):
        (folder / f"mapping{number}.txt").write_bytes(text.encode())
    return [f"--proguard-mapping-file={folder}/mapping{number}.txt" for number in range(len(texts))]


@pytest.mark.parametrize("texts", [
    [MAPPING], ["\ufeff" + MAPPING.replace("\n", "\r\n")],
    [MAPPING.replace("    ", "\t").replace("\n", " \n").rstrip()],
    MAPPING.split("\n\n"), [MAPPING, MAPPING],
], ids=["plain", "windows", "blanks", "two files", "twice"])
def test_mapping_restores_names(tmp_path, obfuscated, texts):
    assert leaves(obfuscated, *mapping_flags(tmp_path, *texts)) == ([*RESTORED.values(), "a.a.a"], "")


def test_class_of_two_mappings_shows_both(tmp_path, obfuscated):
    flags = mapping_flags(tmp_path, MAPPING, "org.Other -> a.a:\n    void go() -> a\n")
    assert leaves(obfuscated, *flags)[0][0] == "com.shop.Cart.add | org.Other.go"


def test_filters_take_the_restored_name(tmp_path, obfuscated):
    flags = mapping_flags(tmp_path, MAPPING)
    assert leaves(obfuscated, *flags, "-S", "com.shop.Util.log")[0] == ["com.shop.Util.log"]
    assert leaves(obfuscated, *flags, "--focus", "Util")[0] == ["com.shop.Util.log"]


def test_wrong_mapping_is_explained(tmp_path, obfuscated):
    assert "has no effect" in leaves(obfuscated, *mapping_flags(tmp_path, "org.Other -> z.z:\n"))[1]
    refusal = run("script", "-i", obfuscated, *mapping_flags(tmp_path, "# rules\n-keep class a.** { *; }\n"), status=1)
    assert "mapping0.txt:2 is no line of a ProGuard or R8 mapping" in refusal.stderr


@pytest.mark.parametrize("fault", ["com.shop.Ot", "com.shop.Other -> a.c"])
def test_damaged_mapping_gives_what_it_can(tmp_path, obfuscated, fault):
    text = f"com.shop.Cart -> a.a:\n    void add() -> a\n{fault}\n    void other() -> a\ncom.Task -> a.b:\n"
    names, notes = leaves(obfuscated, *mapping_flags(tmp_path, text))
    assert names[0] == "com.shop.Cart.add" and "com.Task.run" in names and "mapping0.txt:3 is no line" in notes
