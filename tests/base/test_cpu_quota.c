/* The CPU quota, read from made-up /proc and /sys folders. */
#define _GNU_SOURCE
#include "support.h"

#include "base/cpu_quota.h"

#include <ftw.h>
#include <string.h>
#include <sys/stat.h>

static char root[64];

static int make_root(void **state) {
    (void)state;
    snprintf(root, sizeof root, "/tmp/retick-quota-XXXXXX");
    return mkdtemp(root) ? 0 : 1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static int remove_root(void **state) {
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Writes a file under the root, and makes its folders. */
static void put(const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root) + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void use_version_2(const char *membership) {
    put("proc/self/cgroup", membership);
    put("proc/self/mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                               "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
}

TEST(a_quota_is_rounded_up_to_whole_cores) {
    static const struct {
        const char *text;
        uint32_t cores;
    } cases[] = {{"200000 100000\n", 2},
                 {"150000 100000\n", 2},
                 {"1000 100000\n", 1},
                 {"150000 50000\n", 3},
                 {"max 100000\n", RTK_NO_QUOTA},
                 {"", RTK_NO_QUOTA},
                 {"5 0", RTK_NO_QUOTA},
                 {"5", RTK_NO_QUOTA},
                 {"99999999999999999999 1", RTK_NO_QUOTA}};
    use_version_2("0::/\n");
    for (size_t i = 0; i < COUNT(cases); i++) {
        put("sys/fs/cgroup/cpu.max", cases[i].text);
        assert_int_equal(rtk_cpu_quota(root), cases[i].cores);
    }
}

TEST(the_smallest_quota_of_a_group_and_its_ancestors_counts) {
    static const char *const files[] = {"sys/fs/cgroup/cpu.max", "sys/fs/cgroup/pod/cpu.max",
                                        "sys/fs/cgroup/pod/a:game/cpu.max"};
    use_version_2("0::/pod/a:game\n");
    put("sys/fs/cgroup/pod/other/cpu.max", "100000 100000\n");
    put("sys/fs/cpu.max", "100000 100000\n");
    for (size_t tightest = 0; tightest < COUNT(files); tightest++) {
        for (size_t i = 0; i < COUNT(files); i++)
            put(files[i], i == tightest ? "3000 1000\n" : "8000 1000\n");
        assert_int_equal(rtk_cpu_quota(root), 3);
    }
}

TEST(version_1_is_found_where_a_container_mounts_its_own_group) {
    put("proc/self/cgroup", "5:cpuset:/docker/abc\n4:cpu,cpuacct:/docker/abc/game\n0::/\n");
    put("proc/self/mountinfo", "31 20 0:27 /docker/abc /sets rw - cgroup cgroup rw,cpuset\n"
                               "32 20 0:28 /docker/ab /other rw - cgroup cgroup rw,cpu,cpuacct\n"
                               "33 20 0:28 /docker/abc /the\\040cpu rw - cgroup cgroup rw,cpu,cpuacct\n");
    put("sets/cpu.cfs_quota_us", "1000\n");
    put("sets/cpu.cfs_period_us", "1000\n");
    put("otherc/cpu.cfs_quota_us", "1000\n");
    put("otherc/cpu.cfs_period_us", "1000\n");
    put("the cpu/cpu.cfs_quota_us", "400000\n");
    put("the cpu/cpu.cfs_period_us", "100000\n");
    put("the cpu/game/cpu.cfs_quota_us", "-1\n");
    put("the cpu/game/cpu.cfs_period_us", "100000\n");
    assert_int_equal(rtk_cpu_quota(root), 4);

    put("the cpu/game/cpu.cfs_quota_us", "250000\n");
    assert_int_equal(rtk_cpu_quota(root), 3);
}

TEST(missing_or_garbled_files_set_no_quota) {
    assert_int_equal(rtk_cpu_quota(root), RTK_NO_QUOTA);
    put("proc/self/cgroup", "\n:\n0::\n0::/\n1:cpu:x");
    assert_int_equal(rtk_cpu_quota(root), RTK_NO_QUOTA);
    put("proc/self/mountinfo",
        "\n - \n1 - cgroup2 a b\n1 2 3 / /a rw - cgroup\n1 2 3 \\ \\04 rw - cgroup2 a b");
    assert_int_equal(rtk_cpu_quota(root), RTK_NO_QUOTA);
}

#define IN_ROOT(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)
RUN_TESTS(IN_ROOT(a_quota_is_rounded_up_to_whole_cores),
          IN_ROOT(the_smallest_quota_of_a_group_and_its_ancestors_counts),
          IN_ROOT(version_1_is_found_where_a_container_mounts_its_own_group),
          IN_ROOT(missing_or_garbled_files_set_no_quota))
