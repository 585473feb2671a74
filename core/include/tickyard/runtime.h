/* The runtime from outside: create it, load modules, start it, post to it, stop it.
 * One thread makes those calls in that order. Calls marked "any thread" may overlap all of them
 * but tyd_runtime_destroy. A process may hold several runtimes. */
#ifndef TICKYARD_RUNTIME_H
#define TICKYARD_RUNTIME_H

#include <tickyard/module.h>

#define TYD_CORES_MAX 256
#define TYD_LISTENERS_MAX 16

typedef struct tyd_runtime tyd_runtime;

typedef enum tyd_backend {
    TYD_BACKEND_AUTO = 0, /* io_uring, or epoll if the system refuses that */
    TYD_BACKEND_IO_URING,
    TYD_BACKEND_EPOLL,
} tyd_backend;

/* Zero takes the default. A timeout may be TYD_FOREVER. The manual gives each one's range. */
typedef struct tyd_limits {
    tyd_duration tick;            /* 1 ms; timers round up to it */
    int64_t mailbox;              /* 1,000 messages, unless the actor's type says otherwise */
    int64_t turn;                 /* 200 messages before the next actor runs */
    int64_t actors;               /* 4,194,304 a core */
    int64_t timers;               /* 16,777,216 a core */
    int64_t requests;             /* 1,048,576 asked or kept, a core */
    tyd_duration request_timeout; /* 5 s */
    int64_t names;                /* 131,072 named actors in all */
    int64_t crossing;             /* 65,536 messages on their way from one core to another */
    int64_t posts;                /* 4,096 on their way from other threads to one core */
    int64_t workers;              /* 4 threads, started only if a module exports work */
    int64_t jobs;                 /* 4,096 from one core, queued for workers or running */
    int64_t store_requests;       /* 4,096 from one core, on their way to the store */
    int64_t persistent_actors;  /* 262,144 keys in memory, past which idle ones leave; at most twice
                                   that */
    tyd_duration save_interval; /* 5 s between saves of lazy fields */
    int64_t awaits;             /* 16,384 handlers waiting at once, split among the cores */
    int64_t stack_bytes;        /* 256 KiB for each of those */
    int64_t subscriptions;      /* 4,194,304 a core */
    int64_t clients;            /* 65,536 in all, or what the file limit allows */
    int64_t address_clients;    /* 1,024 from an IPv4 address or IPv6 /64; none for loopback */
    int64_t client_rate;        /* 1,000 frames a second, then reading pauses; none for loopback */
    int64_t client_burst;       /* 100 frames that may come faster than that */
    int64_t client_requests;    /* 1,024 open requests, then reading pauses */
    int64_t frame_bytes;        /* 64 KiB of body in one frame from a client */
    int64_t input_bytes;        /* 32 KiB of one client's frames unhandled, then reading pauses */
    int64_t output_bytes;       /* 1 MiB unsent to one client, or two frames if that is more */
    int64_t resume_bytes;       /* 256 KiB kept for one client's resume; half of the last at most */
    int64_t memberships;        /* 4,194,304 of clients in groups, a core */
    tyd_duration resume_timeout;   /* 30 s for a client that has dropped to come back */
    tyd_duration login_timeout;    /* 60 s to get through the login gate, if there is one */
    tyd_duration idle_timeout;     /* 60 s of silence from a client that is owed nothing */
    tyd_duration frame_timeout;    /* 10 s to finish a frame */
    tyd_duration handler_timeout;  /* 1 s, then a handler that has not returned is reported */
    tyd_duration slow_step;        /* 10 ms, then a step is kept for the console */
    tyd_duration start_timeout;    /* 60 s for the services whose `on_start` awaits */
    tyd_duration shutdown_timeout; /* 10 s */
    tyd_duration spin;             /* 20 us awake for more, after a message from another core */
    int64_t event_bytes;           /* 256 MiB of events that wait for their subscribers, a core */
    int64_t address_rate;  /* 20,000 frames or KiB a second from one address; none for loopback */
    int64_t dropped_bytes; /* 256 MiB kept for all dropped clients, split among the cores */
    int64_t uncommitted_bytes; /* 64 MiB on a core that wait for the disk, then writers wait too */
    int64_t mail_bytes;        /* 256 MiB of unhandled messages between persistent actors, in all */
    tyd_duration hold_timeout; /* 1 s of sleeps, work and the like while holding other actors */
    tyd_duration lease;        /* 6 s without a word to the database, then a node counts as dead */
    int64_t link_bytes;        /* 64 MiB on their way to one other node */
    int64_t accounts;          /* 262,144 logged in, in a whole cluster */
    int64_t far_spawns;        /* 1,024 on their way to one core of another node */
    tyd_duration lua_timeout;  /* 100 ms of Lua between two waits, then it is stopped */
    int64_t lua_bytes;         /* 1 GiB in the Lua heap of one core */
} tyd_limits;

typedef enum tyd_log_format {
    TYD_LOG_TEXT = 0,
    TYD_LOG_JSON, /* one object on each line */
} tyd_log_format;

/* For `data`: the store has no folder, and is lost when the runtime ends. */
#define TYD_IN_MEMORY ":memory:"

/* A port for clients. Each field is as that of tyd_runtime_def. */
typedef struct tyd_listener_def {
    const char *listen;
    const char *tls_cert;
    const char *tls_key;
    bool proxy_protocol;
} tyd_listener_def;

typedef struct tyd_runtime_def {
    uint32_t cores; /* default: the CPUs that it may use. Pinned if its affinity has just so many */
    tyd_backend backend;
    /* "HOST:PORT" or "[IPV6]:PORT" for clients, port 0 to pick one; default: no listener. */
    const char *listen;
    const tyd_limits *limits;
    tyd_log_level log_level; /* lines below it are dropped; the rest go to standard error */
    tyd_log_format log_format;
    /* By default, handlers are installed for SIGURG and the signals of a crash. They report on the
     * runtime's own threads, and then call the program's. SIGURG is sent to a stuck core, where a
     * system call may then fail with EINTR. This leaves out the handlers, and those reports. */
    bool leaves_signals;
    bool proxy_protocol; /* each connection must begin with a PROXY header, version 1 or 2 */
    uint64_t seed;       /* for tyd_random; default: from the system */
    /* The sites whose pages may open a WebSocket, such as "https://game.example", or "*" for all.
     * Default: the server's own and its cluster's, and if it listens on loopback, those on
     * loopback. */
    TYD_LIST_OF(const char *) origins;
    const char *data; /* the store's folder, made on first use; default: "tickyard-data" */
    /* With this, `listen` speaks TLS. It is the path of a certificate and its chain, in PEM or DER.
     * The key must not be encrypted. By default it is in the same file. */
    const char *tls_cert;
    const char *tls_key;
    TYD_LIST_OF(tyd_listener_def) also_listen; /* they take nothing from `listen` */

    const char *store; /* a postgresql:// URL, in place of `data` */

    /* With NATS URLs, which have commas between, it is a node: see cluster.h. It needs `store`. */
    const char *nats;
    const char *nats_credentials; /* the path of a .creds file */
    const char *nats_tls_ca;      /* the servers' authority; default: the system's */
    const char *nats_tls_cert;    /* this and the next are for servers that ask for one */
    const char *nats_tls_key;
    const char *node;      /* its name, for people; default: the host's */
    const char *advertise; /* "HOST:PORT" that clients reach `listen` by; default: its address */
} tyd_runtime_def;

/* Makes a runtime, which the caller destroys. Nothing in `def` is kept. TYD_INVALID, TYD_NO_MEMORY,
 * and TYD_NOT_FOUND for a host's name that does not resolve. It reads the certificates. */
TYD_API tyd_status tyd_runtime_create(const tyd_runtime_def *def, tyd_runtime **runtime,
                                      tyd_error *error);

typedef struct tyd_setting {
    const char *name;
    const char *value;  /* as text, whatever its kind */
    const char *origin; /* optional: where it was written, such as "game.json:7", for errors */
} tyd_setting;

/* Writes the path of the folder that modules are installed in, cut to fit. Returns `path`. */
TYD_API char *tyd_module_folder(char *path, size_t room);

/* Give `path` or `module`. */
typedef struct tyd_load_def {
    /* A shared object, or a .lua file or a folder of them. A name with no '/', ".so" or ".lua" is
     * an installed module. */
    const char *path;
    const tyd_module_def *module; /* linked into the program; it must outlive the runtime */
    TYD_LIST_OF(tyd_setting) settings;
    const char *folder; /* that settings' relative paths start from; default: the working one */
} tyd_load_def;

/* Checks a module and adds it. A failure leaves the runtime as it was. TYD_NOT_FOUND, TYD_INVALID,
 * TYD_EXISTS, TYD_UNSUPPORTED, TYD_LIMIT, TYD_NO_MEMORY.
 *
 * Once the runtime is running, this is a kind of tyd_runtime_reload, with its threads and errors.
 * It then runs the module's `on_prepare` and `on_start`, and may fail with their status. */
TYD_API tyd_status tyd_runtime_load(tyd_runtime *runtime, const tyd_load_def *def,
                                    tyd_error *error);

typedef void tyd_report_fn(void *context, tyd_log_level level, const char *text);

/* Ends the loading, and runs each module's `on_prepare`. The start does this if it has not been
 * done. If there is a `report`, it gets the warnings and errors that the hooks log, in place of the
 * log. The status of the first hook that fails, after which only destroy is left. */
TYD_API tyd_status tyd_runtime_prepare(tyd_runtime *runtime, tyd_report_fn *report, void *context,
                                       tyd_error *error);

/* Compares the loaded modules' saved messages with what the store has, as the start does, but makes
 * and changes nothing, so a server may be running on it. TYD_CONFLICT, TYD_STORE_FAILED. */
TYD_API tyd_status tyd_runtime_check_store(tyd_runtime *runtime, tyd_error *error);

/* Starts the cores, and returns once modules and services have started and clients are served.
 * The runtime's threads block asynchronous signals. After a failure, only destroy is left.
 * TYD_FAILED if the system refuses something, TYD_STORE_FAILED, TYD_TIMEOUT, TYD_CONFLICT if a
 * saved message contradicts the store, or the status of a hook. */
TYD_API tyd_status tyd_runtime_start(tyd_runtime *runtime, tyd_error *error);

/* Stops accepting and reading, lets mailboxes drain, stops every actor and module, and sends what
 * clients are owed. TYD_TIMEOUT if the `shutdown_timeout` limit passed with no progress in saving;
 * the log names the stragglers, and counts the unsaved. */
TYD_API tyd_status tyd_runtime_stop(tyd_runtime *runtime, tyd_error *error);

/* Stops the runtime if it is running, and frees it. NULL is allowed. If a handler never returns,
 * its runtime is left allocated. */
TYD_API void tyd_runtime_destroy(tyd_runtime *runtime);

/* The runtime that the running code is in, for a module's own thread to post to. End that thread in
 * a stop hook, or in `free_shared` if that hook has not run. */
TYD_API tyd_runtime *tyd_runtime_of(const tyd_ctx *ctx);

/* Sends an actor a copy of a message, from any thread. One thread's posts to one actor keep their
 * order, and wait for room in its mailbox. One that can't be handled is counted and logged.
 *
 * TYD_FULL at the `posts` limit, TYD_STOPPED unless running, TYD_NOT_FOUND for none, TYD_INVALID,
 * TYD_NO_MEMORY. */
TYD_API tyd_status tyd_post(tyd_runtime *runtime, tyd_actor to, uint16_t opcode, tyd_bytes body);

/* As tyd_call_within, from any thread but the runtime's own, which sleeps meanwhile. It keeps its
 * order among that thread's posts. The handler sees no sender. `reply` may be NULL; otherwise it is
 * the caller's, whatever the status, until tyd_runtime_release.
 *
 * The handler's status, or as tyd_post and tyd_runtime_drain. After TYD_TIMEOUT, TYD_STOPPED or
 * TYD_NO_MEMORY the handler may have run, or may yet. */
TYD_API tyd_status tyd_runtime_call(tyd_runtime *runtime, tyd_actor to, uint16_t opcode,
                                    tyd_bytes body, tyd_duration timeout, tyd_bytes *reply);

/* Frees a reply of tyd_runtime_call alone, even an empty one. Any thread, at any time. */
TYD_API void tyd_runtime_release(tyd_bytes reply);

/* As tyd_drain and tyd_drain_all, from any thread but the runtime's own. They cover every post that
 * has returned, and the thread sleeps meanwhile.
 *
 * TYD_TIMEOUT, TYD_NOT_FOUND, TYD_STOPPED unless running, TYD_LIMIT at 64 waits for one core,
 * with those that it has yet to see given up, TYD_CANNOT_AWAIT on a core or a worker, TYD_INVALID.
 */
TYD_API tyd_status tyd_runtime_drain(tyd_runtime *runtime, tyd_actor actor, tyd_duration timeout);
TYD_API tyd_status tyd_runtime_drain_all(tyd_runtime *runtime, tyd_duration timeout);

/* By default the module's file is read again. Give at most one of `module`, `path` and
 * `previous` in its place. */
typedef struct tyd_reload_def {
    /* Of a loaded module. With `module` or `path` it may be NULL: the new build then replaces the
     * module of its own name, or is added if there is none. */
    const char *name;
    const tyd_module_def *module; /* it must outlive the runtime */
    const char *path;             /* as for a load. It is the module's file from now on */
    bool previous;                /* the build that the running one replaced, with its settings */
    TYD_LIST_OF(tyd_setting) settings; /* new values; the others keep those that they were given */
    const char *folder;                /* as for a load */
} tyd_reload_def;

typedef struct tyd_reload_result {
    uint64_t actors_failed; /* to migrate, or to start a new extension. One that is in a wait
                               migrates later, and is only logged */
    uint64_t cores_behind;  /* had not switched within the `request_timeout` limit, but will */
} tyd_reload_result;

/* Replaces the code of `count` modules, all or none, from any thread but the runtime's own. It
 * returns once the cores have switched. The manual says what a new build may change. `result` may
 * be NULL.
 *
 * After any error the old builds go on: those of tyd_runtime_load, TYD_CONFLICT if a new one is not
 * compatible, TYD_REFUSED if another reload is under way, TYD_STOPPED unless running, TYD_FAILED,
 * TYD_STORE_FAILED, TYD_UNAVAILABLE, TYD_CANNOT_AWAIT. */
TYD_API tyd_status tyd_runtime_reload(tyd_runtime *runtime, const tyd_reload_def *defs,
                                      size_t count, tyd_reload_result *result, tyd_error *error);

/* Has values for the settings that a reload or a later load adds, and does not give itself. */
typedef struct tyd_setting_source {
    /* Fills in the `settings` and `folder` that it has for a module, if any, to last until its next
     * call. `path` is the new build's, or NULL. It runs on the thread that reloads, and an error
     * refuses the change. */
    tyd_status (*find)(void *context, const char *module, const char *path, tyd_load_def *found,
                       tyd_error *error);
    void *context;
} tyd_setting_source;

/* Call it before the start. */
TYD_API void tyd_runtime_set_setting_source(tyd_runtime *runtime, tyd_setting_source source);

/* Each says whether a running runtime would accept that reload or load, with the same status and
 * message, and changes nothing. The files are opened, but no hook is run except `on_review`. */
TYD_API tyd_status tyd_runtime_check_reload(tyd_runtime *runtime, const tyd_reload_def *defs,
                                            size_t count, tyd_error *error);
TYD_API tyd_status tyd_runtime_check_load(tyd_runtime *runtime, const tyd_load_def *def,
                                          tyd_error *error);

/* The strings last as long as the runtime. */
typedef struct tyd_module_info {
    const char *name;
    const char *path; /* absolute, or NULL if it is linked into the program */
    char build[16];   /* the first 12 digits of the running file's SHA-256, or "" */
    tyd_wall_time loaded_at;
    uint64_t reloads;
    uint64_t older_builds; /* still in use, by handlers that wait, jobs or shared data */
    bool has_previous;     /* a build that a reload can put back */
    char previous_build[16];
} tyd_module_info;

/* Lists the modules in load order, from index 0. TYD_NOT_FOUND past the last, TYD_INVALID. Any
 * thread, once loading has ended. */
TYD_API tyd_status tyd_module_read(tyd_runtime *runtime, size_t index, tyd_module_info *info);

/* Calls `take` with the absolute path of each file that a module's running build has come from: its
 * shared object, or its .lua and .proto files. A path is valid during that call. As above. */
TYD_API tyd_status tyd_module_list_files(tyd_runtime *runtime, size_t index,
                                         void (*take)(void *context, const char *path),
                                         void *context);

/* The value of a setting in a module's running build, as text that lasts as long as the runtime, or
 * NULL if there is none. Any thread, once loading has ended. */
TYD_API const char *tyd_module_find_setting(tyd_runtime *runtime, const char *module,
                                            const char *name);

/* The strings last as long as the runtime. */
typedef struct tyd_listener_info {
    const char *address;  /* "IP:PORT", or "" before the start */
    const char *tls_cert; /* this and the next are NULL if it is plain */
    const char *tls_key;
    bool proxy_protocol;
    tyd_wall_time tls_expires_at; /* the first to expire of the certificates that it serves */
    tyd_error tls_warning;        /* "" unless that is within 14 days, or one is not valid now */
} tyd_listener_info;

/* Lists the listeners from index 0: `listen`, and then `also_listen`. TYD_NOT_FOUND past the last,
 * TYD_INVALID. Any thread. */
TYD_API tyd_status tyd_listener_read(const tyd_runtime *runtime, size_t index,
                                     tyd_listener_info *info);

/* Reads each listener's certificate and key again, for the handshakes that follow, and logs what
 * changed. No client is dropped. Any thread but a core's, since it waits for the disk.
 *
 * A listener whose files are refused goes on with its old pair, and the first such failure is
 * returned: TYD_INVALID, TYD_NO_MEMORY. TYD_NOT_FOUND if none speaks TLS. */
TYD_API tyd_status tyd_runtime_reload_certificates(tyd_runtime *runtime, tyd_error *error);

/* Writes a copy of the store as it is at one instant, to a file that must not exist yet. It blocks
 * this thread, and no other. TYD_EXISTS, TYD_NOT_FOUND if there is no store, TYD_STORE_FAILED. */
TYD_API tyd_status tyd_runtime_back_up(tyd_runtime *runtime, const char *path, tyd_error *error);

typedef struct tyd_store_counts {
    uint64_t entries; /* of all kinds, among which are the next two */
    uint64_t actors;
    uint64_t keys;
    uint64_t bytes; /* of all keys and values */
} tyd_store_counts;

/* Copies a store to an empty one, and compares the two. Each is a data folder or a postgresql://
 * URL, which no server is using. A copy that is cut short is never served, and can be made again.
 * `counts` may be NULL. TYD_INVALID, TYD_EXISTS if the target has entries, TYD_STORE_FAILED. */
TYD_API tyd_status tyd_store_copy(const char *from, const char *to, tyd_store_counts *counts,
                                  tyd_error *error);

/* As tyd_find and tyd_log, from any thread. */
TYD_API tyd_actor tyd_runtime_find(const tyd_runtime *runtime, const char *name);
TYD_API void tyd_runtime_log(tyd_runtime *runtime, tyd_log_level level, const char *format, ...)
    TYD_PRINTF(3, 4);

/* Facts about a started runtime, from any thread. The strings last as long as it does. */
TYD_API uint32_t tyd_runtime_core_count(const tyd_runtime *runtime);
TYD_API const char *tyd_runtime_backend(const tyd_runtime *runtime); /* such as "io_uring" */
TYD_API const char *
tyd_runtime_address(const tyd_runtime *runtime); /* the first listener's, or "" */

/* The library's TYD_VERSION. */
TYD_API const char *tyd_version(void);

#endif
