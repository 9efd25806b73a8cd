#!/usr/bin/env bash
# A scratch PostgreSQL on loopback, for the tests and the benchmarks.
#   postgres.sh BIN start         prints its folder and its URL
#   postgres.sh BIN crash FOLDER  stops it with no warning, and starts it again
#   postgres.sh BIN stop FOLDER   stops it, and deletes the folder
set -euo pipefail
bin=$(cd "$1" && pwd) folder=${3:-}
cd /

as_owner() {
    # PostgreSQL refuses to run as root.
    if [ "$(id -u)" = 0 ]; then runuser -u nobody -- "$bin/$1" "${@:2}"; else "$bin/$1" "${@:2}"; fi >/dev/null
}

case $2 in
start)
    folder=$(mktemp -d /tmp/postgres.XXXXXX)
    [ "$(id -u)" != 0 ] || chown nobody "$folder"
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    as_owner initdb -D "$folder" -U postgres --auth trust -E UTF8 --no-locale --no-sync \
        -c "port=$port" -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c "shared_buffers=${BUFFERS:-128MB}"
    as_owner pg_ctl start -D "$folder" -l "$folder/log"
    echo "$folder postgresql://postgres@127.0.0.1:$port"
    ;;
crash) as_owner pg_ctl restart -D "$folder" -l "$folder/log" -m immediate ;;
stop)
    as_owner pg_ctl stop -D "$folder" -m immediate
    rm -r "$folder"
    ;;
esac
