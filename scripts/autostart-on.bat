@echo off
call "%~dp0..\start.bat" --autostart on
if "%errorlevel%"=="0" pause
