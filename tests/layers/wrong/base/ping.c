/* Half of a circle of calls. */
unsigned crn_ping(unsigned count);
unsigned crn_pong(unsigned count);

unsigned crn_ping(unsigned count) {
    return count ? crn_pong(count - 1) : 0;
}
