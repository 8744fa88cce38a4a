from typing import BinaryIO, Iterator, final

TYPE_HARDWARE: int
TYPE_SOFTWARE: int
TYPE_TRACEPOINT: int
TYPE_HW_CACHE: int
TYPE_RAW: int
TYPE_BREAKPOINT: int
COUNT_HW_CPU_CYCLES: int
COUNT_HW_INSTRUCTIONS: int
COUNT_HW_CACHE_REFERENCES: int
COUNT_HW_CACHE_MISSES: int
COUNT_HW_BRANCH_INSTRUCTIONS: int
COUNT_HW_BRANCH_MISSES: int
COUNT_HW_BUS_CYCLES: int
COUNT_HW_STALLED_CYCLES_FRONTEND: int
COUNT_HW_STALLED_CYCLES_BACKEND: int
COUNT_HW_CACHE_L1D: int
COUNT_HW_CACHE_L1I: int
COUNT_HW_CACHE_LL: int
COUNT_HW_CACHE_DTLB: int
COUNT_HW_CACHE_ITLB: int
COUNT_HW_CACHE_BPU: int
COUNT_HW_CACHE_OP_READ: int
COUNT_HW_CACHE_OP_WRITE: int
COUNT_HW_CACHE_OP_PREFETCH: int
COUNT_HW_CACHE_RESULT_ACCESS: int
COUNT_HW_CACHE_RESULT_MISS: int
COUNT_SW_CPU_CLOCK: int
COUNT_SW_TASK_CLOCK: int
COUNT_SW_PAGE_FAULTS: int
COUNT_SW_CONTEXT_SWITCHES: int
COUNT_SW_CPU_MIGRATIONS: int
COUNT_SW_PAGE_FAULTS_MIN: int
COUNT_SW_PAGE_FAULTS_MAJ: int
COUNT_SW_ALIGNMENT_FAULTS: int
COUNT_SW_EMULATION_FAULTS: int
COUNT_SW_DUMMY: int
SAMPLE_IP: int
SAMPLE_TID: int
SAMPLE_TIME: int
SAMPLE_ADDR: int
SAMPLE_READ: int
SAMPLE_CALLCHAIN: int
SAMPLE_ID: int
SAMPLE_CPU: int
SAMPLE_PERIOD: int
SAMPLE_STREAM_ID: int
SAMPLE_RAW: int
FORMAT_TOTAL_TIME_ENABLED: int
FORMAT_TOTAL_TIME_RUNNING: int
FORMAT_ID: int
FORMAT_GROUP: int
RECORD_MMAP: int
RECORD_LOST: int
RECORD_COMM: int
RECORD_EXIT: int
RECORD_THROTTLE: int
RECORD_UNTHROTTLE: int
RECORD_FORK: int
RECORD_READ: int
RECORD_SAMPLE: int
RECORD_MMAP2: int
RECORD_AUX: int
RECORD_ITRACE_START: int
RECORD_LOST_SAMPLES: int
RECORD_SWITCH: int
RECORD_SWITCH_CPU_WIDE: int
RECORD_MISC_SWITCH_OUT: int

@final
class thread_map:
    def __new__(cls, pid: int = -1, tid: int = -1, uid: int = -1) -> thread_map: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> int: ...
    def __iter__(self) -> Iterator[int]: ...

@final
class cpu_map:
    def __new__(cls, cpustr: str | None = None) -> cpu_map: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> int: ...
    def __iter__(self) -> Iterator[int]: ...

@final
class evsel:
    def __new__(
        cls,
        type: int = ...,
        config: int = ...,
        *,
        sample_freq: int = ...,
        sample_period: int = ...,
        sample_type: int = ...,
        read_format: int = ...,
        disabled: int = ...,
        inherit: int = ...,
        pinned: int = ...,
        exclusive: int = ...,
        exclude_user: int = ...,
        exclude_kernel: int = ...,
        exclude_hv: int = ...,
        exclude_idle: int = ...,
        mmap: int = ...,
        context_switch: int = ...,
        comm: int = ...,
        freq: int = ...,
        inherit_stat: int = ...,
        enable_on_exec: int = ...,
        task: int = ...,
        watermark: int = ...,
        precise_ip: int = ...,
        mmap_data: int = ...,
        sample_id_all: int = ...,
        wakeup_events: int = ...,
        bp_type: int = ...,
        bp_addr: int = ...,
        bp_len: int = ...,
    ) -> evsel: ...
    def open(
        self, cpus: cpu_map = ..., threads: thread_map = ..., *, inherit: bool = ...
    ) -> None: ...

@final
class evlist:
    def __new__(cls, cpus: cpu_map, threads: thread_map) -> evlist: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> evsel: ...
    def __iter__(self) -> Iterator[evsel]: ...
    def add(self, evsel: evsel, /) -> int: ...
    def open(self) -> None: ...
    def mmap(self, pages: int = 128, overwrite: bool = False) -> None: ...
    def poll(self, timeout: int = -1) -> int: ...
    def get_pollfd(self) -> list[BinaryIO]: ...
    def read_on_cpu(self, cpu: int) -> event | None: ...

@final
class event:
    type: int
    misc: int
    sample_pid: int
    sample_tid: int
    sample_cpu: int
    sample_time: int
    sample_ip: int
    sample_addr: int
    sample_id: int
    sample_stream_id: int
    sample_period: int
    # RECORD_FORK and RECORD_EXIT; pid and tid also for RECORD_COMM and RECORD_MMAP
    pid: int
    tid: int
    ppid: int
    ptid: int
    time: int
    # RECORD_COMM
    comm: str
    # RECORD_MMAP
    start: int
    len: int
    pgoff: int
    filename: str
    # RECORD_LOST
    id: int
    lost: int
    # RECORD_SWITCH and RECORD_SWITCH_CPU_WIDE
    next_prev_pid: int
    next_prev_tid: int
    switch_out: int
