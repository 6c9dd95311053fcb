int plugin_call(int (*callback)(void)) {
  volatile char frame[FRAME_BYTES];
  frame[0] = (char)callback();
  return frame[0];
}
