/* The ledger is a file beside the CSV, with a stamp that says whose it is, and then a record of each finished
 * job. It alone is the truth. The CSV follows it in large pieces, and on resuming is compared with what the
 * records give.
 *
 * When no job is missing, the stamp moves to an extended attribute of the CSV, and the ledger is removed. So
 * the CSV's bytes do not depend on the build, and no file is left over. Each step may be the last before a
 * kill. */
#include "sweep/ledger.h"

#include "base/file.h"
#include "recording/modules.h"
#include "state/hash.h"
#include "sweep/ledger_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { PIECE_SIZE = 64 << 10 };
#define UPDATE_INTERVAL (RTK_SECOND / 4)
#define MAGIC "Retick ledger 1\n"
#define SEAL_NAME "user.retick.sweep"

#ifdef __APPLE__
#define fgetxattr(descriptor, name, value, size) fgetxattr(descriptor, name, value, size, 0, 0)
#define fsetxattr(descriptor, name, value, size, flags) fsetxattr(descriptor, name, value, size, 0, flags)
#endif

typedef struct {
    char magic[sizeof MAGIC - 1];
    uint64_t sweep, build;
} ledger_stamp;

/* The extended attribute of a CSV that is complete. */
typedef struct {
    ledger_stamp stamp;
    uint64_t contents; /* a hash */
    rtk_ledger_tally tally;
} csv_seal;

typedef struct {
    uint64_t first, end;
} job_range;

struct rtk_ledger {
    rtk_allocator allocator;
    char csv_path[RTK_PATH_SIZE], path[RTK_PATH_SIZE + sizeof ".ledger"];
    ledger_stamp stamp;
    uint64_t job_count;
    RTK_ARRAY(job_range) missing; /* in order; about one for each job that is under way */
    rtk_ledger_tally tally;
    bool was_complete;

    FILE *temporary; /* holds the records if the CSV is no regular file, such as a pipe */
    rtk_ledger_file file;

    int csv;
    uint64_t csv_size;     /* what has been written, or found to be there already */
    uint64_t old_csv_size; /* what it had when it was opened */
    rtk_bytes pending;     /* comes next in the CSV */
    uint64_t updated_size; /* the file's, when the CSV was last brought up to date */
    int64_t updated_ns;
    uint8_t piece[PIECE_SIZE];
};

/* Failures. */

static bool fail_at(const rtk_ledger *ledger, const char *action, const char *path, rtk_error *error) {
    const bool can_go_on = !ledger->temporary && ledger->tally.finished;
    return rtk_fail(error, errno == ENOMEM ? RTK_ERROR_MEMORY : RTK_ERROR_SYSTEM, "cannot %s %s: %s%s",
                    action, path, strerror(errno),
                    can_go_on ? "; finished runs are kept, and the same command without --force goes on"
                              : "");
}

static bool refuse(const char *path, const char *cause, rtk_error *error) {
    return rtk_fail(error, RTK_ERROR_ARGUMENT,
                    "%s %s, and was left as it is; choose another --out, or --force starts afresh", path,
                    cause);
}

static bool refuse_as_taken(const rtk_ledger *ledger, rtk_error *error) {
    return rtk_fail(error, RTK_ERROR_SYSTEM, "%s is being written by another process, and was left as it is",
                    ledger->csv_path);
}

static bool check_stamp(const rtk_ledger *ledger, const ledger_stamp *stamp, rtk_error *error) {
    if (stamp->sweep != ledger->stamp.sweep)
        return refuse(ledger->csv_path, "belongs to another sweep, with other flags or another first state",
                      error);
    return stamp->build == ledger->stamp.build ||
           refuse(ledger->csv_path, "comes from another build of the program", error);
}

/* The jobs that are missing. */

/* The first range that ends after the job, or the number of ranges. */
static size_t range_reaching(const rtk_ledger *ledger, uint64_t job) {
    size_t index;
    RTK_BISECT(index, ledger->missing.count, ledger->missing.items[index].end <= job);
    return index;
}

uint64_t rtk_ledger_next_missing(const rtk_ledger *ledger, uint64_t job) {
    const size_t index = range_reaching(ledger, job);
    return index < ledger->missing.count ? RTK_MAX(ledger->missing.items[index].first, job)
                                         : ledger->job_count;
}

static bool is_missing(const rtk_ledger *ledger, uint64_t job) {
    return job < ledger->job_count && rtk_ledger_next_missing(ledger, job) == job;
}

static bool note_finished(rtk_ledger *ledger, uint64_t job, rtk_run_end end, rtk_error *error) {
    if (!rtk_array_reserve(&ledger->allocator, &ledger->missing, ledger->missing.count + 1))
        return rtk_fail_memory(error, "the ledger");
    const size_t index = range_reaching(ledger, job);
    job_range *range = &ledger->missing.items[index];
    const job_range after = {job + 1, range->end};
    range->end = job;
    if (after.first < after.end) rtk_array_insert(&ledger->missing, index + 1, after);
    if (range->first == range->end) rtk_array_remove(&ledger->missing, index);

    rtk_ledger_tally *tally = &ledger->tally;
    tally->finished++;
    if (!tally->count[end]++ || job < tally->first_job[end]) tally->first_job[end] = job;
    return true;
}

/* The CSV. */

/* Whether what the CSV has already is what would be written there. */
static bool check_old_rows(rtk_ledger *ledger, const uint8_t *bytes, size_t size, rtk_error *error) {
    for (size_t at = 0; at < size; at += PIECE_SIZE) {
        const size_t wanted = RTK_MIN(size - at, PIECE_SIZE);
        const int64_t count = rtk_read_fully_at(ledger->csv, ledger->piece, wanted, ledger->csv_size + at);
        if (count < 0) return fail_at(ledger, "read", ledger->csv_path, error);
        if ((size_t)count != wanted || memcmp(ledger->piece, bytes + at, wanted) != 0)
            return rtk_fail(
                error, RTK_ERROR_DATA,
                "%s was changed after its sweep stopped, and was left as it is; move it away, and the "
                "same command makes it again and goes on",
                ledger->csv_path);
    }
    return true;
}

static bool write_pending(rtk_ledger *ledger, rtk_error *error) {
    const rtk_bytes *pending = &ledger->pending;
    const uint64_t old_left = ledger->old_csv_size - RTK_MIN(ledger->csv_size, ledger->old_csv_size);
    const size_t old = (size_t)RTK_MIN(old_left, pending->count);
    if (!check_old_rows(ledger, pending->items, old, error)) return false;
    if (old < pending->count && !rtk_write_fully(ledger->csv, pending->items + old, pending->count - old))
        return fail_at(ledger, "write", ledger->csv_path, error);

    ledger->csv_size += pending->count;
    ledger->pending.count = 0;
    return true;
}

/* Gives the CSV the rows of all jobs before the first that is missing. */
static bool update_csv(rtk_ledger *ledger, rtk_error *error) {
    for (const uint64_t end = rtk_ledger_next_missing(ledger, 0); ledger->file.next_job < end;) {
        size_t size;
        const uint8_t *rows = rtk_ledger_file_take_next(&ledger->file, &size);
        if (!rows) return fail_at(ledger, "read", ledger->path, error);
        if (!rtk_bytes_append(&ledger->allocator, &ledger->pending, rows, size))
            return rtk_fail_memory(error, "the ledger");
        if (ledger->pending.count >= PIECE_SIZE && !write_pending(ledger, error)) return false;
    }
    ledger->updated_size = ledger->file.size;
    ledger->updated_ns = rtk_clock_now(NULL);
    return write_pending(ledger, error);
}

static bool hash_csv(rtk_ledger *ledger, uint64_t *hash, rtk_error *error) {
    *hash = 0;
    for (uint64_t at = 0;; at += PIECE_SIZE) {
        const int64_t count = rtk_read_fully_at(ledger->csv, ledger->piece, PIECE_SIZE, at);
        if (count <= 0) return count == 0 || fail_at(ledger, "read", ledger->csv_path, error);
        *hash = rtk_hash_bytes(ledger->piece, (size_t)count, *hash);
    }
}

/* Recordings and other outputs are locked so while they are written. */
static bool open_csv(rtk_ledger *ledger, int flags, rtk_error *error) {
    ledger->csv = open(ledger->csv_path, flags | O_CLOEXEC, 0666);
    if (ledger->csv < 0) return fail_at(ledger, "open", ledger->csv_path, error);
    if (flock(ledger->csv, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return refuse_as_taken(ledger, error);
    flock(ledger->csv, LOCK_UN);
    return true;
}

/* Opening. */

/* A CSV with no ledger is accepted only if it is this sweep's, and complete. */
static bool open_complete(rtk_ledger *ledger, rtk_error *error) {
    csv_seal seal;
    uint64_t contents;
    if (!open_csv(ledger, O_RDONLY, error)) return false;
    if (fgetxattr(ledger->csv, SEAL_NAME, &seal, sizeof seal) != (ssize_t)sizeof seal)
        return refuse(ledger->csv_path, "already exists", error);
    if (!hash_csv(ledger, &contents, error)) return false;
    if (contents != seal.contents)
        return refuse(ledger->csv_path, "was changed after its sweep ended", error);
    if (!check_stamp(ledger, &seal.stamp, error)) return false;

    ledger->tally = seal.tally;
    ledger->missing.count = 0;
    ledger->was_complete = true;
    return true;
}

/* Workers do not inherit a lock of this sort, so it ends the moment that this process is killed. A file with
 * no name was another's, which finished just now. */
static bool lock_ledger(rtk_ledger *ledger, uint64_t *size, rtk_error *error) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    struct stat status;
    if (fcntl(ledger->file.descriptor, F_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES))
        return refuse_as_taken(ledger, error);
    if (fstat(ledger->file.descriptor, &status) != 0) return fail_at(ledger, "read", ledger->path, error);
    *size = (uint64_t)status.st_size;
    return status.st_nlink > 0 || refuse_as_taken(ledger, error);
}

static bool write_stamp(rtk_ledger *ledger, rtk_error *error) {
    return rtk_write_fully(ledger->file.descriptor, &ledger->stamp, sizeof ledger->stamp) ||
           fail_at(ledger, "write", ledger->path, error);
}

/* The CSV is emptied before the stamp is written, and made after it. So no kill leaves this stamp beside
 * other rows, or a new CSV without it. */
static bool start_afresh(rtk_ledger *ledger, bool has_csv, rtk_error *error) {
    if (has_csv && !open_csv(ledger, O_RDWR | O_APPEND, error)) return false;
    if (has_csv && ftruncate(ledger->csv, 0) != 0) return fail_at(ledger, "write", ledger->csv_path, error);
    if (ftruncate(ledger->file.descriptor, 0) != 0) return fail_at(ledger, "write", ledger->path, error);
    return write_stamp(ledger, error) &&
           (has_csv || open_csv(ledger, O_RDWR | O_APPEND | O_CREAT | O_EXCL, error)) &&
           update_csv(ledger, error);
}

static bool recover_jobs(rtk_ledger *ledger, uint64_t size, rtk_error *error) {
    for (;;) {
        rtk_ledger_record record;
        bool is_whole;
        if (!rtk_ledger_file_recover(&ledger->file, size, &record, &is_whole))
            return fail_at(ledger, "read", ledger->path, error);
        if (!is_whole) return true;
        if (!is_missing(ledger, record.job) || record.end >= RTK_RUN_END_COUNT)
            return refuse(ledger->path, "is damaged", error);
        if (!note_finished(ledger, record.job, (rtk_run_end)record.end, error)) return false;
    }
}

/* Nothing is cut before all of the CSV is known to be ours. It is ahead of the ledger only after a loss of
 * power. */
static bool resume(rtk_ledger *ledger, uint64_t size, rtk_error *error) {
    struct stat status;
    if (!recover_jobs(ledger, size, error) || !open_csv(ledger, O_RDWR | O_APPEND | O_CREAT, error))
        return false;
    if (fstat(ledger->csv, &status) != 0) return fail_at(ledger, "read", ledger->csv_path, error);
    ledger->old_csv_size = (uint64_t)status.st_size;
    if (!update_csv(ledger, error)) return false;

    ledger->old_csv_size = 0;
    if (ftruncate(ledger->csv, (off_t)ledger->csv_size) != 0)
        return fail_at(ledger, "write", ledger->csv_path, error);
    return ftruncate(ledger->file.descriptor, (off_t)ledger->file.size) == 0 ||
           fail_at(ledger, "write", ledger->path, error);
}

static bool open_files(rtk_ledger *ledger, bool force, rtk_error *error) {
    const bool may_create = force || !rtk_file_exists(ledger->csv_path);
    const int descriptor =
        open(ledger->path, O_RDWR | O_APPEND | O_CLOEXEC | (may_create ? O_CREAT : 0), 0666);
    ledger->file.descriptor = descriptor;
    if (descriptor < 0 && errno == ENOENT && !may_create) return open_complete(ledger, error);
    if (descriptor < 0)
        return fail_at(ledger, "open", errno == ENOENT ? ledger->csv_path : ledger->path, error);

    uint64_t size = 0;
    ledger_stamp stamp = ledger->stamp;
    if (!lock_ledger(ledger, &size, error)) return false;
    if (rtk_read_fully_at(descriptor, &stamp, sizeof stamp, 0) < 0)
        return fail_at(ledger, "read", ledger->path, error);
    if (!force && memcmp(stamp.magic, MAGIC, sizeof stamp.magic) != 0)
        return refuse(ledger->path, "is not a sweep's ledger", error);
    if (!force && size >= sizeof stamp)
        return check_stamp(ledger, &stamp, error) && resume(ledger, size, error);

    /* A ledger without a whole stamp has nothing to lose. */
    const bool has_csv = rtk_file_exists(ledger->csv_path);
    const bool is_open =
        has_csv && !force ? open_complete(ledger, error) : start_afresh(ledger, has_csv, error);
    if (size < sizeof stamp && (!is_open || ledger->was_complete) && (has_csv || ledger->csv < 0))
        unlink(ledger->path);
    return is_open;
}

/* For stdout, or a path that names a pipe or a device. */
static bool open_stream(rtk_ledger *ledger, const char *path, rtk_error *error) {
    snprintf(ledger->path, sizeof ledger->path, "a temporary file for the sweep");
    fflush(stdout);
    ledger->csv = path ? open(path, O_WRONLY | O_CLOEXEC) : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (ledger->csv < 0) return fail_at(ledger, "open", ledger->csv_path, error);

    ledger->temporary = tmpfile();
    if (!ledger->temporary) return fail_at(ledger, "make", ledger->path, error);
    ledger->file.descriptor = fileno(ledger->temporary);
    return write_stamp(ledger, error) && update_csv(ledger, error);
}

static bool open_ledger(rtk_ledger *ledger, const rtk_ledger_desc *desc, rtk_error *error) {
    if (desc->path && (!*desc->path || strlen(desc->path) >= sizeof ledger->csv_path))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the path of --out is %s",
                        *desc->path ? "too long" : "empty");
    snprintf(ledger->csv_path, sizeof ledger->csv_path, "%s", desc->path ? desc->path : "stdout");
    snprintf(ledger->path, sizeof ledger->path, "%s.ledger", ledger->csv_path);

    const job_range all = {0, desc->job_count};
    if (!rtk_bytes_append(&ledger->allocator, &ledger->pending, desc->header, desc->header_size) ||
        (all.end && !rtk_array_push(&ledger->allocator, &ledger->missing, all)))
        return rtk_fail_memory(error, "the ledger");

    struct stat status;
    if (!desc->path || (stat(desc->path, &status) == 0 && !S_ISREG(status.st_mode)))
        return open_stream(ledger, desc->path, error);

    const uint64_t sweep[] = {desc->sweep, desc->job_count,
                              rtk_hash_bytes(desc->header, desc->header_size, 0)};
    ledger->stamp.sweep = rtk_hash_bytes(sweep, sizeof sweep, 0);
    ledger->stamp.build =
        desc->build ? desc->build : rtk_modules_hash(&(uintptr_t){(uintptr_t)open_ledger}, 1);
    return open_files(ledger, desc->force, error);
}

rtk_ledger *rtk_ledger_open(const rtk_ledger_desc *desc, rtk_error *error) {
    const rtk_allocator allocator = desc->allocator ? *desc->allocator : (rtk_allocator){0};
    rtk_ledger *ledger = rtk_allocate_zeroed(&allocator, sizeof *ledger);
    if (!ledger) {
        rtk_fail_memory(error, "the ledger");
        return NULL;
    }

    ledger->allocator = allocator;
    ledger->job_count = desc->job_count;
    memcpy(ledger->stamp.magic, MAGIC, sizeof ledger->stamp.magic);
    ledger->csv = ledger->file.descriptor = -1;
    ledger->file.allocator = &ledger->allocator;
    ledger->file.size = ledger->file.scanned = sizeof ledger->stamp;
    if (open_ledger(ledger, desc, error)) return ledger;
    rtk_ledger_close(ledger);
    return NULL;
}

/* Use. */

bool rtk_ledger_was_complete(const rtk_ledger *ledger) { return ledger->was_complete; }

const rtk_ledger_tally *rtk_ledger_tally_of(const rtk_ledger *ledger) { return &ledger->tally; }

bool rtk_ledger_add(rtk_ledger *ledger, uint64_t job, rtk_run_end end, const void *rows, size_t size,
                    rtk_error *error) {
    assert(is_missing(ledger, job));
    if (!rtk_ledger_file_append(&ledger->file, job, end, rows, size))
        return fail_at(ledger, "write", ledger->path, error);
    if (!note_finished(ledger, job, end, error)) return false;

    const bool is_due = ledger->file.size - ledger->updated_size >= PIECE_SIZE ||
                        rtk_clock_now(NULL) - ledger->updated_ns >= UPDATE_INTERVAL;
    return !is_due || update_csv(ledger, error);
}

bool rtk_ledger_finish(rtk_ledger *ledger, rtk_error *error) {
    if (ledger->was_complete) return true;
    if (!update_csv(ledger, error)) return false;
    if (ledger->missing.count || ledger->temporary) return true;

    /* Where files have no extended attributes, the CSV is just as good, and is later refused as any other
     * file is. */
    csv_seal seal = {.stamp = ledger->stamp, .tally = ledger->tally};
    if (!hash_csv(ledger, &seal.contents, error)) return false;
    (void)fsetxattr(ledger->csv, SEAL_NAME, &seal, sizeof seal, 0);
    if (fsync(ledger->csv) != 0) return fail_at(ledger, "write", ledger->csv_path, error);
    return unlink(ledger->path) == 0 || errno == ENOENT || fail_at(ledger, "remove", ledger->path, error);
}

void rtk_ledger_close(rtk_ledger *ledger) {
    if (!ledger) return;
    if (ledger->csv >= 0) close(ledger->csv);
    if (ledger->temporary)
        fclose(ledger->temporary);
    else if (ledger->file.descriptor >= 0)
        close(ledger->file.descriptor);

    const rtk_allocator allocator = ledger->allocator;
    rtk_ledger_file_free(&ledger->file);
    rtk_array_free(&allocator, &ledger->missing);
    rtk_array_free(&allocator, &ledger->pending);
    rtk_free(&allocator, ledger, sizeof *ledger);
}
