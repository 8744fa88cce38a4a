/* What the user did, apart from how any terminal spells it. */
#pragma once

/* A byte that was typed stands for itself. */
enum input_code {
	INPUT_NONE = 0,
	INPUT_TAB = '\t',
	INPUT_ENTER = '\n',
	INPUT_ESCAPE = 0x1b,
	INPUT_BACKSPACE = 0x7f,
	INPUT_UP = 0x100,
	INPUT_DOWN,
	INPUT_LEFT,
	INPUT_RIGHT,
	INPUT_PAGE_UP,
	INPUT_PAGE_DOWN,
	INPUT_HOME,
	INPUT_END,
	INPUT_BACK_TAB,
	INPUT_WHEEL_UP,
	INPUT_WHEEL_DOWN,
	INPUT_CLICK,
	INPUT_OTHER, /* a resize, or a key without a meaning: the screen is drawn again */
};

#define INPUT_CONTROL(letter) ((letter)&0x1f)

struct input {
	int code;
	int row; /* of a click, on the screen */
};
