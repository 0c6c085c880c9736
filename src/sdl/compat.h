/* The files of this folder are built once for SDL2 and once for SDL3. They use SDL3's names, which this
 * header gives to SDL2. Where the two differ in more than a name, the code says `#if RTK_SDL`. */
#ifndef RETICK_SRC_SDL_COMPAT_H
#define RETICK_SRC_SDL_COMPAT_H

#include <retick/sdl_backend.h>

#if RTK_SDL == 3
#define RTK_SDL_OK(call) (call)
#else
#define RTK_SDL_OK(call) ((call) == 0)

#define SDL_CreateSurface(width, height, format) SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, format)
#define SDL_DestroySurface SDL_FreeSurface

#define SDL_GetRenderWindow SDL_RenderGetWindow
#define SDL_GetRenderOutputSize SDL_GetRendererOutputSize
#define SDL_GetRenderScale SDL_RenderGetScale
#define SDL_SetRenderScale SDL_RenderSetScale
#define SDL_GetRenderViewport SDL_RenderGetViewport
#define SDL_SetRenderViewport SDL_RenderSetViewport
#define SDL_GetRenderClipRect SDL_RenderGetClipRect
#define SDL_SetRenderClipRect SDL_RenderSetClipRect
#define SDL_RenderClipEnabled SDL_RenderIsClipEnabled
#define SDL_SCALEMODE_LINEAR SDL_ScaleModeLinear

#define SDL_EVENT_QUIT SDL_QUIT
#define SDL_EVENT_KEY_DOWN SDL_KEYDOWN
#define SDL_EVENT_KEY_UP SDL_KEYUP
#define SDL_EVENT_TEXT_INPUT SDL_TEXTINPUT
#define SDL_EVENT_MOUSE_MOTION SDL_MOUSEMOTION
#define SDL_EVENT_MOUSE_BUTTON_DOWN SDL_MOUSEBUTTONDOWN
#define SDL_EVENT_MOUSE_BUTTON_UP SDL_MOUSEBUTTONUP
#define SDL_EVENT_MOUSE_WHEEL SDL_MOUSEWHEEL
#define SDL_EVENT_RENDER_DEVICE_RESET SDL_RENDER_DEVICE_RESET

#define SDL_INIT_GAMEPAD SDL_INIT_GAMECONTROLLER
#define SDL_OpenGamepad SDL_GameControllerOpen
#define SDL_CloseGamepad SDL_GameControllerClose
#define SDL_GetGamepadFromID SDL_GameControllerFromInstanceID
#define SDL_EVENT_GAMEPAD_ADDED SDL_CONTROLLERDEVICEADDED
#define SDL_EVENT_GAMEPAD_REMOVED SDL_CONTROLLERDEVICEREMOVED
#define SDL_EVENT_GAMEPAD_AXIS_MOTION SDL_CONTROLLERAXISMOTION
#define SDL_EVENT_GAMEPAD_BUTTON_DOWN SDL_CONTROLLERBUTTONDOWN
#define SDL_EVENT_GAMEPAD_BUTTON_UP SDL_CONTROLLERBUTTONUP
#define gdevice cdevice
#define gaxis caxis
#define gbutton cbutton
#endif

#endif
