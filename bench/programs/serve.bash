# Times a server under load. The caller defines start_server, start_load, and commands, which
# prints how many the server has handled.

trap 'kill ${load_pid:-} $server_pid; wait' EXIT
start_server >/dev/null &
server_pid=$!
until (commands) >/dev/null 2>&1; do
  kill -0 $server_pid
  sleep 0.02
done
start_load >/dev/null 2>&1 &
load_pid=$!
until (($(commands) > 2000)); do
  kill -0 $load_pid
  sleep 0.1
done

first=$(commands) start=${EPOCHREALTIME/[.,]/}
sleep "$TRUTH_SECONDS"
last=$(commands) end=${EPOCHREALTIME/[.,]/}
echo "$(((end - start) * 1000 / (last - first)))e-3"
