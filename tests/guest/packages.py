"""Debian's packages, unpacked into a folder. The host's own apt state is left alone."""
import os
import re
import shutil
import subprocess


def call(command, **options):
    """Returns the output, which on failure goes into the exception."""
    done = subprocess.run([str(word) for word in command], text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    if done.returncode:
        raise RuntimeError(f"{' '.join(done.args)} failed:\n{done.stdout[-6000:]}")
    return done.stdout


def _download(state, architecture, kernel, names):
    for folder in ("lists/partial", "cache/archives/partial"):
        (state / folder).mkdir(parents=True, exist_ok=True)
    (state / "status").touch()
    # The host's hooks would act on the host's cache and services.
    (state / "apt.conf").write_text(f"""
        #clear APT::Update::Pre-Invoke;
        #clear APT::Update::Post-Invoke;
        #clear APT::Update::Post-Invoke-Success;
        #clear APT::Architectures;
        APT::Architecture "{architecture}";
        APT::Architectures {{ "{architecture}"; }};
        APT::Install-Recommends "false";
        Acquire::Languages "none";
        Acquire::Retries "3";
        Dir::State "{state}";
        Dir::State::Lists "{state}/lists";
        Dir::State::status "{state}/status";
        Dir::Cache "{state}/cache";
        Dir::Log "{state}";
        Debug::NoLocking "true";
    """)
    options = ["-c", state / "apt.conf"]
    archives = state / "cache" / "archives"
    call(["apt-get", *options, "update"])
    call(["apt-get", *options, "install", "--download-only", "--yes", *names])
    # The kernel comes alone: what it depends on serves only to boot from a disk.
    image = re.search(r"Depends: (linux-image-\d\S+)",
                      call(["apt-cache", *options, "depends", kernel]))
    call(["apt-get", *options, "download", image[1]], cwd=archives)
    return sorted(archives.glob("*.deb"))


def _unpack(package, root):
    """Of a kernel's modules, this keeps only x86's perf drivers."""
    wanted = (["--wildcards", "./boot/vmlinuz-*"] + ["*/x86/events/*"] * ("amd64" in package.name)
              if package.name.startswith("linux-image-") else ["--exclude=./usr/share/doc"])
    with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", package], stdout=subprocess.PIPE) as tar:
        subprocess.run(["tar", "-x", "-C", root, "--keep-directory-symlink", "--no-same-owner",
                        "--no-same-permissions", *wanted], stdin=tar.stdout, check=True)
    if tar.returncode:
        raise RuntimeError(f"{package} is damaged")


def _keep_links_inside(root):
    for folder, subfolders, files in os.walk(root):
        for path in (os.path.join(folder, name) for name in subfolders + files):
            if os.path.islink(path) and (target := os.readlink(path)).startswith("/"):
                os.unlink(path)
                os.symlink(os.path.relpath(f"{root}{target}", folder), path)


def make_root(root):
    """An empty tree with a merged /usr."""
    shutil.rmtree(root, ignore_errors=True)
    for name in ("bin", "sbin", "lib"):
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")


def sysroot(folder, architecture, kernel, names):
    """Returns FOLDER/sysroot, which is downloaded again only when the list of packages changes."""
    root, stamp, state = folder / "sysroot", folder / "packages.txt", folder / "apt"
    wanted = "\n".join([kernel, *names])
    if not stamp.exists() or stamp.read_text() != wanted:
        stamp.unlink(missing_ok=True)
        make_root(root)
        for package in _download(state, architecture, kernel, names):
            _unpack(package, root)
        _keep_links_inside(root)
        shutil.rmtree(state)
        stamp.write_text(wanted)
    return root
