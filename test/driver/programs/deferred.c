/* Given a profile, LLVM would inline these in another order. */
struct input {
	unsigned char *at, *end;
	int is_open;
};

void refill(struct input *);

static int
byte(struct input *in)
{
	if (in->at < in->end)
		return *in->at++;
	if (!in->is_open)
		return 0;
	refill(in);
	return *in->at++;
}

static int
half(struct input *in)
{
	int low = byte(in);

	return low + (byte(in) << 8);
}

static int
word(struct input *in)
{
	int low = half(in);

	return low + (half(in) << 16);
}

int
header(struct input *in)
{
	int size = word(in) + word(in) + word(in);

	return size + half(in) + half(in) + half(in) + byte(in);
}
