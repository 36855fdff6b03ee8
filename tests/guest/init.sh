#!/bin/sh
# The guest's first process: runs /job/script, then sends /out and /result over the console.
/bin/busybox --install -s /usr/bin
export PATH=/build/src:/usr/bin HOME=/root LC_ALL=C.UTF-8

mkdir -p /dev /proc /sys /etc /root /tmp /out /result /home/user
mount -t devtmpfs devtmpfs /dev
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t tracefs tracefs /sys/kernel/tracing
mkdir -p /dev/shm
ln -s /proc/self/fd /dev/fd
chmod 1777 /tmp /out /dev/shm
chown 1000:1000 /home/user
printf 'root:x:0:0::/root:/bin/sh\nuser:x:1000:1000::/home/user:/bin/sh\n' >/etc/passwd
printf 'root:x:0:\nuser:x:1000:\n' >/etc/group
mv /build/src/stand_in_pkexec /usr/bin/pkexec
chmod 4755 /usr/bin/pkexec
# A driver refuses to load on a processor that is not its own.
for module in /modules/*.ko; do
    insmod "$module" 2>/dev/null
done

if [ -x /usr/bin/Xvfb ]; then
    mkdir -p /screen /var/lib/xkb
    mkfifo /screen/ready
    Xvfb :0 -screen 0 "$(cat /job/screen)x24" -fbdir /screen -ac -noreset -extension GLX \
        -displayfd 3 3>/screen/ready &
    read -r _ </screen/ready
    export DISPLAY=:0 GSK_RENDERER=cairo GTK_A11Y=none GSETTINGS_BACKEND=memory
    cat >/usr/bin/screenshot <<'END'
#!/bin/sh
cat /screen/Xvfb_screen0 >"/out/$1.xwd"
END
    chmod 755 /usr/bin/screenshot
fi

# A line on the console is the host saying that time is up.
(read -r _ </dev/console && : >/result/late && kill -KILL -1) &

cd /tmp || exit
sh /job/script </dev/null >/result/stdout 2>/result/stderr
echo $? >/result/status
kill -KILL -1
dmesg -n 1
tar -czf /result.tar.gz -C / out result
echo "<result>"
base64 /result.tar.gz
echo "</result>"
poweroff -f
