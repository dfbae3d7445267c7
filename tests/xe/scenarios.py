"""Each scenario has the arguments of bed.play()."""

CONTROL = "--control fifo:ctl,ack"
RARE_READS = "--interval 1s --on-drop continue"
EVERY_CORE = "f" * 16
# After these the rings are in their first lap, and have gone round more than twice.
YOUNG = "work 1;"
OLD = "work 1.5 15000;"
EARLIER = "work 0.7 9000"

WITHOUT_RESET = {}
WITH_RESET = {}


def add(name, steps, **more):
    (WITH_RESET if "reset" in steps else WITHOUT_RESET)[name] = dict(steps=steps, **more)


add("clean", "work 2")
add("clean-ptl", "work 1", gpu="ptl", options="--rate 251")
add("clean-cri", "work 1", gpu="cri", options="--rate 1757")
add("clean-second", "work 1", before=EARLIER)
add("clean-dirty-pages", "work 1", pages="random")
add("short", "work 0.002")
add("short-empty", "idle 0")
add("small-reads", "work 2 20 1")
add("large-reads", "work 3 6000", options=RARE_READS)
add("wrap", "work 4 15000")
for hz in (100, 250, 1000):
    add(f"tail-hz{hz}", "work 0.2;idle 0.1;work 0.003 15000", hz=hz)

add("overflow-stopped", "work 0.3 15000;signal SIGSTOP;work 1.2 15000;signal SIGCONT;work 0.5")
add("overflow-one-core", "work 0.2;work 0.1 2000000 80000;work 0.3")
add("overflow-at-end", "work 0.2;work 0.004 4000000 1")
add("overflow-interval", "work 2.5 15000", options=RARE_READS)
add("overflow-starved", "work 0.3 15000;starve 1;work 1.5 15000")

PAUSES = "idle 0.1;control disable;idle 0.05;control enable;" * 10
add("pause", "work 0.5;control disable;work 0.5;control enable;work 0.5", options=CONTROL)
add("pause-busy", "start 3;" + PAUSES + "work 0.2", options=CONTROL)
add("pause-first", "work 0.3;control enable;work 0.5", options=CONTROL + " -D -1")
add("pause-reset", "work 0.5;control disable;reset;control enable;work 0.5", options=CONTROL)
add(
    "pause-handshake",
    YOUNG + "idle 0.05;fail-handshake 0;control disable;control enable;work 0.5",
    gpu="cri",
    options=CONTROL,
)

for age, start in {"young": YOUNG, "old": OLD}.items():
    for ending, steps in {
        "": "reset;work 2",
        "-idle": "idle 0.2;reset;idle 2",
        "-end": "reset",
    }.items():
        add(f"reset-{age}{ending}", start + steps)
        add(f"reset-{age}-second{ending}", start + steps, before=EARLIER)
    add(f"reset-{age}-hang", start + "reset;hang;work 2")
    add(f"reset-{age}-torn", start + "reset-after-reads 9;work 2")
    add(f"reset-{age}-twice", start + "reset;work 1;reset;work 2")
    add(f"reset-{age}-nonode", "nonode;" + start + "reset;work 2", before=EARLIER)
    add(f"reset-{age}-interval", start + "reset;work 2.5", options="--interval 200ms")
    add(f"reset-{age}-hz100", start + "reset;work 2", hz=100)
    pause = "control disable;work 0.1;control enable;"
    add(f"reset-{age}-paused", start + pause + "work 0.3;reset;work 2", options=CONTROL)

SPIN = f"15000 {EVERY_CORE} 1"
STOPPED_RESET = "reset;idle 0.05;signal SIGCONT;work 2"
add("reset-first", "reset;work 3")
add("reset-one-core", "work 1 2000 1;reset;work 2 2000 1")
add("reset-spin", f"work 1.5 {SPIN};reset;work 2 {SPIN}")
add("reset-spin-idle", f"work 1.5 {SPIN};reset;idle 2")
add("reset-overflow", "work 0.3 15000;signal SIGSTOP;work 1 15000;" + STOPPED_RESET)
add("reset-backlog", OLD + "signal SIGSTOP;work 0.3 15000;" + STOPPED_RESET)
add("reset-interval-1s", "work 4.6 4000;reset;work 3.5", options="--interval 1s")
add("reset-rare-reads", "work 4.6 4000;reset;work 3.5", options=RARE_READS)
add("reset-handshake", YOUNG + "fail-handshake 0;reset;work 2", gpu="cri")
for pages in ("random", "sparse", "program", "text"):
    add(f"pages-{pages}", YOUNG + "reset;work 3", pages=pages)
    add(f"pages-{pages}-hang", YOUNG + "reset;hang;work 3", pages=pages)

# Real bursts that might be taken for a replay. The faster ones are beyond any hardware.
for addresses in (1, 4, 300):
    steady = f"work 1 2000 {EVERY_CORE} {addresses};"
    for rate in (19000, 300000):
        burst = f"work 0.02 {rate} {EVERY_CORE} {addresses}"
        add(f"burst-{addresses}-{rate}", f"{steady}{burst};idle 2;{burst};idle 0.3;{burst}")
for rest in (0.45, 0.5, 0.55, 0.75):
    spin = f"work 1 2000 {EVERY_CORE} 1;work 0.02 300000 {EVERY_CORE} 1"
    add(f"burst-resume-{rest}", f"{spin};idle {rest};work 0.3")

# A program takes a while to open the GPU, and on a crowded machine a search for it is costly.
LATE_OPEN = "nonode;hold-files 3000;idle 0.5;node;"
add("late-open-burst", f"{LATE_OPEN}work 0.02 300000 {EVERY_CORE} 1;idle 1.5;work 0.3")
add("late-open-reset", f"{LATE_OPEN}reset;work 3")
add("moved-node-reset", "idle 0.7;move-node;reset;work 3")

# A silence is no reason to restart a stream, which could swallow the burst that ends it.
BURSTS = "".join(f"work 0.004 15000;idle {gap};" for gap in (0.5, 0.73, 1.37, 2, 10.37))
add("rest-between-bursts", BURSTS + "work 0.004 15000")
add("rest-between-bursts-nonode", "nonode;idle 1.37;" + BURSTS + "work 0.004 15000")
add("rest-early-work", "idle 0.1;work 0.05;idle 12")
add("rest-late-work", "idle 1;work 0.05;idle 12")
