/* Reads the address of the server to connect to. */
#include "connect_flag.h"

endpoint connect_flag_read(const arguments *given, problems *faults) {
    endpoint server = {0};
    tyd_error error;
    if (endpoint_parse(arguments_text(given, "--connect", DEFAULT_LISTEN), &server, &error) !=
        TYD_OK) {
        problems_add(faults, COMMAND_LINE, "--connect: %s", error.message);
    } else if (endpoint_port(&server) == 0) {
        problems_add(faults, COMMAND_LINE,
                     "--connect: give the port in the server's ready line, not 0");
    }
    return server;
}
