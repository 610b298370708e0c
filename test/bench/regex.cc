// Searches a made-up log with the standard library's regular expressions.
#include <cstdio>
#include <map>
#include <regex>
#include <string>

int
main(int argc, char **argv)
{
	int lines = 6000 * (argc > 1 ? std::stoi(argv[1]) : 10);
	const std::regex request(
	    R"((\d+\.\d+) .*"(GET|POST) /(\w+)/\d+" (\d{3}))");
	std::map<std::string, int> counts;
	unsigned noise = 1;

	for (int i = 0; i < lines; i++) {
		noise = noise * 1664525 + 1013904223;
		std::string line = std::to_string(noise >> 24) + "." +
		    std::to_string(noise >> 16 & 255) + " - - \"" +
		    (noise >> 20 & 3 ? "GET" : "POST") + " /page" +
		    std::to_string(noise >> 12 & 63) + "/" + std::to_string(i) +
		    "\" " + (noise >> 18 & 7 ? "200" : "404");
		std::smatch match;

		if (std::regex_search(line, match, request))
			counts[match[2].str() + match[3].str() +
			    match[4].str()]++;
	}
	std::printf("%zu %d\n", counts.size(), counts.begin()->second);
}
