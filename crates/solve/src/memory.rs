//! How much memory this process can still take.

use std::fs::read_to_string;
use std::path::Path;

use sysinfo::System;

/// How a version of Linux's control groups tells a group's memory.
struct Version {
    /// How a line of `/proc/self/cgroup` names its controllers, and where they are mounted.
    controller: &'static str,
    mount: &'static str,
    /// A group is killed at one of these limits, or slowed to a crawl.
    limits: &'static [&'static str],
    usage: &'static str,
    /// The keys of `memory.stat` for cached files, which count as used but give way.
    cached: [&'static str; 2],
}

const VERSIONS: [Version; 2] = [
    Version {
        controller: "",
        mount: "sys/fs/cgroup",
        limits: &["memory.max", "memory.high"],
        usage: "memory.current",
        cached: ["active_file", "inactive_file"],
    },
    Version {
        controller: "memory",
        mount: "sys/fs/cgroup/memory",
        limits: &["memory.limit_in_bytes"],
        usage: "memory.usage_in_bytes",
        cached: ["total_active_file", "total_inactive_file"],
    },
];

/// The memory that is free, if the system tells. The limits of a container or a batch job count.
pub(crate) fn free_memory() -> Option<f64> {
    let mut system = System::new();
    system.refresh_memory();
    let of_machine = Some(system.available_memory()).filter(|&free| free > 0);
    of_machine.into_iter().chain(free_in_groups(Path::new("/"))).min().map(|free| free as f64)
}

/// The least that is left in this process's control group and in those around it, whose other processes count too.
fn free_in_groups(root: &Path) -> Option<u64> {
    let of_line = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let version =
            VERSIONS.iter().find(|version| controllers.split(',').any(|name| name == version.controller))?;
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        groups.filter_map(|group| version.free_in(&root.join(version.mount).join(group))).min()
    };
    read_to_string(root.join("proc/self/cgroup")).ok()?.lines().filter_map(of_line).min()
}

impl Version {
    fn free_in(&self, group: &Path) -> Option<u64> {
        let number = |name: &str| read_to_string(group.join(name)).ok()?.trim().parse::<u64>().ok();
        let limit = self.limits.iter().filter_map(|name| number(name)).min()?;
        let statistics = read_to_string(group.join("memory.stat")).unwrap_or_default();
        let entries = statistics.lines().filter_map(|line| line.split_once(' '));
        let cached =
            entries.filter(|(key, _)| self.cached.contains(key)).flat_map(|(_, bytes)| bytes.parse::<u64>());
        Some(limit.saturating_sub(number(self.usage)?.saturating_sub(cached.sum())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn free(files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        free_in_groups(root.path())
    }

    #[test]
    fn the_tightest_group_counts_with_all_its_processes_but_not_its_cached_files() {
        let mut files = vec![
            ("proc/self/cgroup", "0::/job/step\n"),
            ("sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("sys/fs/cgroup/job/step/memory.current", "10\n"),
        ];
        assert_eq!(free(&files), None);
        files.extend([
            ("sys/fs/cgroup/job/memory.max", "1000\n"),
            ("sys/fs/cgroup/job/memory.current", "900\n"),
            ("sys/fs/cgroup/job/memory.stat", "anon 600\nactive_file 100\ninactive_file 200\n"),
        ]);
        assert_eq!(free(&files), Some(400));
        files.push(("sys/fs/cgroup/job/step/memory.high", "250\n"));
        assert_eq!(free(&files), Some(240));
    }

    #[test]
    fn a_container_of_the_first_version_sees_its_own_group_as_the_root() {
        let files = [
            ("proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "700\n"),
            ("sys/fs/cgroup/memory/memory.stat", "inactive_file 5\ntotal_inactive_file 50\n"),
        ];
        assert_eq!(free(&files), Some(350));
    }
}
