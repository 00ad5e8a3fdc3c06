#include "sojourn/workflow/program.hpp"

int main(int argc, char** argv) { return sojourn::run_program(argc, argv); }
